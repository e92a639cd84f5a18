#include "core/study/settings/variants.hpp"

#include "core/base/error.hpp"
#include "core/base/strings.hpp"
#include "core/spec/combinations.hpp"
#include "core/spec/methods.hpp"
#include "core/spec/training.hpp"

#include <algorithm>
#include <ranges>

namespace eigenscope::study {
namespace {

constexpr std::size_t most_grid_points = 10'000;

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

/// Whether the key distinguishes this entry from another that has the same methods, title and debiasing, and runs on
/// the same task and model.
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

/// Returns a name such as "REPINA-I (PoE, layer = 5)".
std::string series_name(const std::string& title, const std::string& debias, const std::string& settings) {
    std::vector<std::string> parts = {debias == "poe" ? "PoE" : debias == "reweight" ? "ReW" : "", settings};
    std::erase(parts, "");
    return parts.empty() ? title : fmt::format("{} ({})", title, join(parts));
}

/// Returns a title such as "REPINA-I + LoRA".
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

/// Resolves the point with the kept values for the keys that it leaves out, unless those values clash with its own.
MethodSettings resolved_keeping(const MethodEntry& method, const spec::ModelConfig& model, const spec::Values& point,
                                spec::Values kept) {
    const auto resolve = [&] {
        auto values = point;
        values.insert(kept.begin(), kept.end());
        return resolved(method, model, values);
    };
    try {
        return resolve();
    } catch (const InputError&) {
        // Only a method's own parameters can clash, as REPINA's `lambda` and `strength` do.
        const auto training = resolved(method, model, point).training;
        std::erase_if(kept, [&](const auto& setting) { return !training.contains(setting.first); });
        return resolve();
    }
}

/// Whether the key's one value picks a form of the method that its title alone does not stand for.
bool picks_other_form(const MethodEntry& method, const spec::ModelConfig& model, const std::string& key,
                      const spec::Value& value, const spec::Values& kept) {
    return method.title.empty() && spec::find_parameter(declared_keys(method, model), key).names_form &&
           resolved_keeping(method, model, {{key, value}}, kept) != resolved_keeping(method, model, {}, kept);
}

std::string settings_note(const StudyFile& study, const TaskEntry& task, const MethodEntry& method,
                          const spec::ModelConfig& model, spec::Values point, const Variant& variant) {
    if (!shares_rates(study, task, method)) {
        std::erase_if(point, [&](const auto& own) { return is_rate(own.first) && !method.values.contains(own.first); });
    }
    if (const auto today = resolved(method, model, point); today != variant) {
        return kept_settings_note(title_of(method), variant.by_key(), today.by_key());
    }
    const bool is_stated = study.training.contains("learning_rate") || task.training.contains("learning_rate");
    return is_stated && !variant.shares_rates && !method.values.contains("learning_rate")
               ? fmt::format("{} trains at its own learning_rate of {}, not the study's; its [[method]] may state "
                             "another.",
                             title_of(method), spec::value_text(variant.training.at("learning_rate")))
               : "";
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

std::vector<Variant> variants_of(const StudyFile& study, const TaskEntry& task, const MethodEntry& method,
                                 const std::string& model_name, const spec::ModelConfig& model, bool has_holdout,
                                 const KeptSettings& kept) {
    check_select(study, method, model);

    const bool shares = kept.shares_rates || shares_rates(study, task, method);
    const auto grid = stated_grid(study, task, method, model, shares);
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
                   picks_other_form(method, model, key, values.front(), kept.values)) {
            reported_keys.push_back(key);
            if (key != "learning_rate") {
                family_keys.push_back(key);
            }
        }
    }

    const auto title = title_of(method);
    std::vector<Variant> variants;
    for (const auto& point : combinations(grid)) {
        auto& variant = variants.emplace_back(resolved_keeping(method, model, point, kept.values));
        check_variant(method, model, variant);
        variant.series =
            series_name(title, spec::choice_of(variant.training, "debias"), point_text(point, reported_keys));
        variant.family = series_name(title, "", point_text(point, family_keys));
        variant.setting = point_text(point, chosen_keys);
        variant.shares_rates = shares;
        variant.note = settings_note(study, task, method, model, point, variant);
    }
    return variants;
}

} // namespace eigenscope::study
