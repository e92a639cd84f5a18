#include "core/study/variants.hpp"

#include "core/base/error.hpp"
#include "core/base/strings.hpp"
#include "core/spec/combinations.hpp"
#include "core/spec/defaults.hpp"
#include "core/spec/training.hpp"
#include "core/study/task_data.hpp"

#include <algorithm>
#include <ranges>

namespace eigenscope::study {
namespace {

constexpr std::size_t most_grid_points = 10'000;

/// Checked, with "paper" spelt out and repeats removed.
std::vector<spec::Value> grid_values(const spec::Parameter& parameter, const std::vector<spec::Value>& written) {
    std::vector<spec::Value> values;
    for (const auto& value : asks_for_paper(parameter, written) ? parameter.paper_grid : written) {
        if (const auto checked = spec::checked_value(parameter, value); std::ranges::count(values, checked) == 0) {
            values.push_back(checked);
        }
    }
    return values;
}

std::vector<spec::Values> combinations(const Grid& grid) {
    std::vector<spec::Values> points(1);
    for (const auto& [name, values] : grid) {
        if (points.size() * values.size() > most_grid_points) {
            throw InputError("the grids have more than {} points; shorten them", most_grid_points);
        }
        std::vector<spec::Values> extended;
        for (const auto& point : points) {
            for (const auto& value : values) {
                extended.emplace_back(point)[name] = value;
            }
        }
        points = std::move(extended);
    }
    return points;
}

bool same_values(const Grid& first, const Grid& second, const std::string& key) {
    return first.contains(key) == second.contains(key) && (!first.contains(key) || first.at(key) == second.at(key));
}

/// Whether the key tells this entry from another of the same methods, title and debiasing on the task and model.
bool distinguishes(const StudyFile& study, const TaskEntry& task, const std::string& model, const MethodEntry& method,
                   const std::string& key) {
    const auto own = own_keys(method);
    return own.contains(key) && std::ranges::any_of(study.methods, [&](const MethodEntry& other) {
               return other.name == method.name && other.title == method.title && other.runs_on(task) &&
                      other.runs_on(model) &&
                      std::ranges::equal(std::views::keys(other.with), std::views::keys(method.with)) &&
                      same_values(other.values, own, "debias") && !same_values(own_keys(other), own, key);
           });
}

std::string point_text(const spec::Values& point, const std::vector<std::string>& keys) {
    std::vector<std::string> parts;
    parts.reserve(keys.size());
    for (const auto& key : keys) {
        parts.push_back(key + " = " + spec::value_text(point.at(key)));
    }
    return join(parts);
}

/// Those of the point's values that the parameters name, where their keys there start with `prefix`.
spec::Values given_for(const std::vector<spec::Parameter>& parameters, const spec::Values& point,
                       const std::string& prefix = {}) {
    spec::Values given;
    for (const auto& parameter : parameters) {
        if (const auto found = point.find(prefix + parameter.name); found != point.end()) {
            given[parameter.name] = found->second;
        }
    }
    return given;
}

/// Every key that the entry may have, named as in `own_keys`.
std::vector<spec::Parameter> declared_keys(const MethodEntry& method, const spec::ModelConfig& model) {
    auto keys = spec::find_method(method.name).parameters(model);
    for (const auto& [companion, grid] : method.with) {
        for (auto& parameter : spec::find_method(companion).parameters(model)) {
            keys.emplace_back(std::move(parameter)).name.insert(0, companion + '.');
        }
    }
    std::ranges::copy(spec::training_parameters(model), std::back_inserter(keys));
    return keys;
}

/// A study-wide `select` may name a key that only some of its methods have.
void check_select(const StudyFile& study, const MethodEntry& method, const spec::ModelConfig& model) {
    auto known = spec::training_parameters(model);
    for (const auto& entry : method.select ? std::vector{method} : study.methods) {
        std::ranges::copy(declared_keys(entry, model), std::back_inserter(known));
    }
    for (const auto& key : method.select.value_or(study.select.value_or(std::vector<std::string>()))) {
        spec::find_parameter(known, key);
    }
}

/// The method's keys over the task's over the study's, checked.
Grid merged_grid(const StudyFile& study, const TaskEntry& task, const MethodEntry& method,
                 const std::vector<spec::Parameter>& parameters) {
    auto grid = own_keys(method);
    if (const auto& implied = spec::find_method(method.name).debias;
        !implied.empty() && !grid.try_emplace("debias", 1, implied).second) {
        throw InputError(R"("{}" is short for "std" with debias = "{}", so it takes no debias of its own)", method.name,
                         implied);
    }
    // insert keeps what is there, so the narrowest table wins.
    grid.insert(task.training.begin(), task.training.end());
    grid.insert(study.training.begin(), study.training.end());

    const auto debiases = [](const MethodEntry& entry) {
        return entry.values.contains("debias") || !spec::find_method(entry.name).debias.empty();
    };
    const bool trains = !grid.contains("epochs") || grid.at("epochs") != std::vector<spec::Value>{0};
    if (study.decouple && trains && kind_of(task).has_classes() && std::ranges::none_of(study.methods, debiases)) {
        grid.try_emplace("debias", std::vector<spec::Value>{"none", "reweight", "poe"});
    }
    for (auto& [key, values] : grid) {
        values = grid_values(spec::find_parameter(parameters, key), values);
        if (key == "device" && values.size() > 1) {
            throw InputError("device cannot be a grid, since it does not tell runs apart");
        }
    }
    return grid;
}

/// "REPINA-I (PoE, layer = 5)"
std::string series_name(const std::string& title, const std::string& debias, const std::string& settings) {
    std::vector<std::string> parts = {debias == "poe" ? "PoE" : debias == "reweight" ? "ReW" : "", settings};
    std::erase(parts, "");
    return parts.empty() ? title : fmt::format("{} ({})", title, join(parts));
}

/// "REPINA-I + LoRA"
std::string title_of(const MethodEntry& method) {
    if (!method.title.empty()) {
        return method.title;
    }
    const auto& declared = spec::find_method(method.name);
    auto title = (declared.debias.empty() ? declared : spec::find_method("std")).title;
    for (const auto& [companion, grid] : method.with) {
        title += " + " + spec::find_method(companion).title;
    }
    return title;
}

/// The point's settings, with the edition's defaults for those that it leaves out.
Variant resolved(const MethodEntry& method, spec::ModelConfig model, const spec::Values& point, int edition) {
    // A method's defaults may follow what the head reads.
    const auto own_pooling =
        std::exchange(model.head_pooling, spec::stated_head_pooling(point).value_or(model.head_pooling));
    const auto training_parameters = spec::training_parameters(model);
    auto training = given_for(training_parameters, point);
    const auto resolve = [&](const std::string& name, const std::string& prefix) {
        const auto& declared = spec::find_method(name);
        training.merge(spec::training_defaults(declared, edition));
        return spec::resolve_method(declared, model, given_for(declared.parameters(model), point, prefix), edition);
    };
    Variant variant{.parameters = resolve(method.name, "")};
    for (const auto& [companion, grid] : method.with) {
        variant.with[companion] = resolve(companion, companion + '.');
    }
    // Stating the checkpoint's own makes no other run.
    if (model.head_pooling == own_pooling) {
        training.erase("head_pooling");
    }
    variant.training = spec::resolve(training_parameters, training);
    return variant;
}

/// Whether the key's one value picks a form of the method that its title alone does not stand for.
bool picks_other_form(const MethodEntry& method, const spec::ModelConfig& model, const std::string& key,
                      const spec::Value& value, int edition) {
    if (!method.title.empty() || !spec::find_parameter(declared_keys(method, model), key).names_form) {
        return false;
    }
    const auto usual = resolved(method, model, {}, edition);
    const auto stated = resolved(method, model, {{key, value}}, edition);
    return stated.parameters != usual.parameters || stated.with != usual.with;
}

void check_variant(const MethodEntry& method, const spec::ModelConfig& model, const Variant& variant) {
    if (spec::integer_of(variant.training, "epochs") == 0 &&
        (method.name != "std" || !method.with.empty() || spec::choice_of(variant.training, "debias") != "none")) {
        throw InputError(R"(epochs = 0 trains nothing, so only the method "std" without debias can have it)");
    }
    spec::check_combination(model, method.name, variant.parameters, variant.with);
    auto all = variant.with;
    all[method.name] = variant.parameters;
    for (const auto& [name, parameters] : all) {
        if (const auto& check = spec::find_method(name).check) {
            check(model, parameters, variant.training);
        }
    }
}

} // namespace

Grid own_keys(const MethodEntry& method) {
    auto keys = method.values;
    for (const auto& [companion, grid] : method.with) {
        for (const auto& [key, values] : grid) {
            keys[companion + '.' + key] = values;
        }
    }
    return keys;
}

std::vector<Variant> variants_of(const StudyFile& study, const TaskEntry& task, const MethodEntry& method,
                                 const std::string& model_name, const spec::ModelConfig& model, bool has_holdout) {
    const auto edition = static_cast<int>(study.defaults.value_or(spec::current_edition));
    check_select(study, method, model);

    const auto grid = merged_grid(study, task, method, declared_keys(method, model));
    const auto& select = method.select ? method.select : study.select;
    std::vector<std::string> chosen_keys;
    std::vector<std::string> reported_keys;
    std::vector<std::string> family_keys;
    for (const auto& [key, values] : grid) {
        // Debiasing is what a study compares, and decoupling compares it rate by rate, so neither is chosen.
        const bool is_compared = study.decouple && key == "learning_rate";
        if (key == "debias") {
            continue;
        }
        if (values.size() > 1 && has_holdout && !is_compared && (!select || std::ranges::count(*select, key) > 0)) {
            chosen_keys.push_back(key);
        } else if (values.size() > 1 || distinguishes(study, task, model_name, method, key) ||
                   picks_other_form(method, model, key, values.front(), edition)) {
            reported_keys.push_back(key);
            if (key != "learning_rate") {
                family_keys.push_back(key);
            }
        }
    }

    const auto title = title_of(method);
    std::vector<Variant> variants;
    for (const auto& point : combinations(grid)) {
        auto& variant = variants.emplace_back(resolved(method, model, point, edition));
        check_variant(method, model, variant);
        variant.series =
            series_name(title, spec::choice_of(variant.training, "debias"), point_text(point, reported_keys));
        variant.family = series_name(title, "", point_text(point, family_keys));
        variant.setting = point_text(point, chosen_keys);
        if (edition != spec::current_edition) {
            const auto now = resolved(method, model, point, spec::current_edition);
            variant.outdated = std::tie(now.parameters, now.with, now.training) !=
                               std::tie(variant.parameters, variant.with, variant.training);
        }
    }
    return variants;
}

bool asks_for_paper(const spec::Parameter& parameter, const std::vector<spec::Value>& values) {
    return values == std::vector<spec::Value>{"paper"} && !parameter.paper_grid.empty();
}

} // namespace eigenscope::study
