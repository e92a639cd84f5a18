#include "core/study/variants.hpp"

#include "core/base/error.hpp"
#include "core/base/strings.hpp"
#include "core/spec/methods.hpp"
#include "core/spec/training.hpp"

#include <algorithm>

namespace eigenscope::study {
namespace {

constexpr std::size_t most_grid_points = 10'000;

/// Checked, with "paper" spelt out and repeats removed.
std::vector<spec::Value> grid_values(const spec::Parameter& parameter, const std::vector<spec::Value>& written) {
    const bool from_paper = written == std::vector<spec::Value>{"paper"} && !parameter.paper_grid.empty();
    std::vector<spec::Value> values;
    for (const auto& value : from_paper ? parameter.paper_grid : written) {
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

bool same_values(const MethodEntry& first, const MethodEntry& second, const std::string& key) {
    return first.values.contains(key) == second.values.contains(key) &&
           (!first.values.contains(key) || first.values.at(key) == second.values.at(key));
}

/// Whether the key tells this entry from another of the same method, title and debiasing on the task.
bool distinguishes(const StudyFile& study, const TaskEntry& task, const MethodEntry& method, const std::string& key) {
    return method.values.contains(key) && std::ranges::any_of(study.methods, [&](const MethodEntry& other) {
               return other.name == method.name && other.title == method.title && other.runs_on(task) &&
                      same_values(other, method, "debias") && !same_values(other, method, key);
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

spec::Values resolve_own(const std::vector<spec::Parameter>& parameters, spec::Values point) {
    std::erase_if(point, [&](const auto& setting) {
        return std::ranges::count(parameters, setting.first, &spec::Parameter::name) == 0;
    });
    return spec::resolve(parameters, point);
}

/// A study-wide `select` may name a key that only some of its methods have.
void check_select(const StudyFile& study, const MethodEntry& method, const spec::ModelConfig& model) {
    auto known = spec::training_parameters(model);
    for (const auto& entry : method.select ? std::vector{method} : study.methods) {
        std::ranges::copy(spec::find_method(entry.name).parameters(model), std::back_inserter(known));
    }
    for (const auto& key : method.select.value_or(study.select.value_or(std::vector<std::string>()))) {
        spec::find_parameter(known, key);
    }
}

/// The method's keys over the task's over the study's, checked.
Grid merged_grid(const StudyFile& study, const TaskEntry& task, const MethodEntry& method,
                 const std::vector<spec::Parameter>& parameters) {
    auto grid = method.values;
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
    if (study.decouple && trains && std::ranges::none_of(study.methods, debiases)) {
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

} // namespace

std::vector<Variant> variants_of(const StudyFile& study, const TaskEntry& task, const MethodEntry& method,
                                 const spec::ModelConfig& model, bool has_holdout) {
    const auto& declared = spec::find_method(method.name);
    const auto own_parameters = declared.parameters(model);
    const auto training_parameters = spec::training_parameters(model);
    auto all_parameters = own_parameters;
    std::ranges::copy(training_parameters, std::back_inserter(all_parameters));
    check_select(study, method, model);

    const auto grid = merged_grid(study, task, method, all_parameters);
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
        } else if (values.size() > 1 || distinguishes(study, task, method, key)) {
            reported_keys.push_back(key);
            if (key != "learning_rate") {
                family_keys.push_back(key);
            }
        }
    }

    const auto title =
        !method.title.empty() ? method.title : (declared.debias.empty() ? declared : spec::find_method("std")).title;
    std::vector<Variant> variants;
    for (const auto& point : combinations(grid)) {
        const auto training = resolve_own(training_parameters, point);
        const Variant variant{
            .series = series_name(title, spec::choice_of(training, "debias"), point_text(point, reported_keys)),
            .family = series_name(title, "", point_text(point, family_keys)),
            .setting = point_text(point, chosen_keys),
            .parameters = resolve_own(own_parameters, point),
            .training = training};
        if (spec::integer_of(variant.training, "epochs") == 0 &&
            (method.name != "std" || spec::choice_of(training, "debias") != "none")) {
            throw InputError(R"(epochs = 0 trains nothing, so only the method "std" without debias can have it)");
        }
        if (declared.check) {
            declared.check(model, variant.parameters, variant.training);
        }
        variants.push_back(variant);
    }
    return variants;
}

} // namespace eigenscope::study
