#include "core/study/settings/method_settings.hpp"

#include "core/base/error.hpp"
#include "core/spec/methods.hpp"
#include "core/spec/training.hpp"
#include "core/study/tasks/task_data.hpp"

#include <algorithm>
#include <ranges>

namespace eigenscope::study {
namespace {

/// Returns the checked values, with "paper" expanded and duplicates removed.
std::vector<spec::Value> grid_values(const spec::Parameter& parameter, const std::vector<spec::Value>& written) {
    std::vector<spec::Value> values;
    for (const auto& value : asks_for_paper(parameter, written) ? parameter.paper_grid : written) {
        if (const auto checked = spec::checked_value(parameter, value); std::ranges::count(values, checked) == 0) {
            values.push_back(checked);
        }
    }
    return values;
}

/// Returns the point's values for these parameters, whose keys in the point start with `prefix`.
spec::Values given_for(const std::vector<spec::Parameter>& parameters, const spec::Values& point,
                       const std::string& prefix = {}) {
    spec::Values given;
    for (const auto& parameter : parameters) {
        if (const auto found = point.find(prefix + parameter.name);
            found != point.end() && found->second != spec::Value()) {
            given[parameter.name] = found->second;
        }
    }
    return given;
}

/// A study may write 1 for a setting that is held as 1.0.
bool is_same_setting(const spec::Value& written, const spec::Value& resolved) {
    const auto* whole = std::get_if<std::int64_t>(&written);
    return written == resolved || (whole != nullptr && spec::Value(static_cast<double>(*whole)) == resolved);
}

/// Whether the stated keys could have produced the settings. Stating the checkpoint's `head_pooling` leaves that
/// setting unset.
bool agrees_with_keys(const spec::Values& settings, const Grid& keys) {
    return std::ranges::all_of(keys, [&](const auto& grid) {
        const auto setting = settings.find(grid.first);
        return setting != settings.end() && std::ranges::any_of(grid.second, [&](const spec::Value& value) {
                   return value == spec::Value("paper") || is_same_setting(value, setting->second) ||
                          (grid.first == "head_pooling" && setting->second == spec::Value());
               });
    });
}

} // namespace

spec::Values MethodSettings::by_key() const {
    auto values = parameters;
    values.insert(training.begin(), training.end());
    for (const auto& [companion, own] : with) {
        for (const auto& [key, value] : own) {
            values[companion + '.' + key] = value;
        }
    }
    return values;
}

Grid own_keys(const MethodEntry& method) {
    auto keys = method.values;
    for (const auto& [companion, grid] : method.with) {
        for (const auto& [key, values] : grid) {
            keys[companion + '.' + key] = values;
        }
    }
    return keys;
}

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

bool asks_for_paper(const spec::Parameter& parameter, const std::vector<spec::Value>& values) {
    return values == std::vector<spec::Value>{"paper"} && !parameter.paper_grid.empty();
}

bool is_rate(std::string_view key) {
    return key == "learning_rate" || key == "head_learning_rate";
}

spec::Values own_rates(const MethodEntry& method) {
    auto lowest = spec::find_method(method.name).rates;
    for (const auto& companion : std::views::keys(method.with)) {
        const auto& rates = spec::find_method(companion).rates;
        if (!rates.empty() && (lowest.empty() || rates.at("learning_rate") < lowest.at("learning_rate"))) {
            lowest = rates;
        }
    }
    return lowest;
}

bool shares_rates(const StudyFile& study, const TaskEntry& task, const MethodEntry& method) {
    return own_rates(method).empty() || std::ranges::none_of(study.methods, [&](const MethodEntry& other) {
               return other.runs_on(task) && own_rates(other).empty();
           });
}

Grid stated_grid(const StudyFile& study, const TaskEntry& task, const MethodEntry& method,
                 const spec::ModelConfig& model, bool shares_rates) {
    auto grid = own_keys(method);
    if (const auto& implied = spec::find_method(method.name).debias;
        !implied.empty() && !grid.try_emplace("debias", 1, implied).second) {
        throw InputError(R"("{}" is short for "std" with debias = "{}", so it takes no debias of its own)", method.name,
                         implied);
    }
    // Insertion keeps existing keys, so the most specific table takes precedence.
    for (const auto* shared : {&task.training, &study.training}) {
        std::ranges::copy_if(*shared, std::inserter(grid, grid.end()),
                             [&](const auto& setting) { return shares_rates || !is_rate(setting.first); });
    }

    const auto debiases = [](const MethodEntry& entry) {
        return entry.values.contains("debias") || !spec::find_method(entry.name).debias.empty();
    };
    const bool trains = !grid.contains("epochs") || grid.at("epochs") != std::vector<spec::Value>{0};
    if (study.decouple && trains && kind_of(task).has(spec::Capability::debiasing) &&
        std::ranges::none_of(study.methods, debiases)) {
        grid.try_emplace("debias", std::vector<spec::Value>{"none", "reweight", "poe"});
    }
    const auto parameters = declared_keys(method, model);
    for (auto& [key, values] : grid) {
        values = grid_values(spec::find_parameter(parameters, key), values);
        if (key == "device" && values.size() > 1) {
            throw InputError("device cannot be a grid, since it does not tell runs apart");
        }
    }
    return grid;
}

MethodSettings resolved(const MethodEntry& method, spec::ModelConfig model, const spec::Values& point) {
    // A method's defaults may depend on the head's pooling.
    const auto own_pooling =
        std::exchange(model.head_pooling, spec::stated_head_pooling(point).value_or(model.head_pooling));
    const auto unsetting = [&](spec::Values values, const std::string& prefix) {
        for (auto& [key, value] : values) {
            const auto stated = point.find(prefix + key);
            value = stated != point.end() && stated->second == spec::Value() ? stated->second : value;
        }
        return values;
    };
    const auto training_parameters = spec::training_parameters(model);
    auto training = given_for(training_parameters, point);
    if (!training.contains("learning_rate")) {
        training.merge(own_rates(method));
    }
    const auto resolve = [&](const std::string& name, const std::string& prefix) {
        const auto& declared = spec::find_method(name);
        training.insert(declared.training.begin(), declared.training.end());
        return unsetting(spec::resolve_method(declared, model, given_for(declared.parameters(model), point, prefix)),
                         prefix);
    };
    MethodSettings settings{.parameters = resolve(method.name, "")};
    for (const auto& [companion, grid] : method.with) {
        settings.with[companion] = resolve(companion, companion + '.');
    }
    // Stating the pooling that the checkpoint already has must not change the run's id.
    if (model.head_pooling == own_pooling) {
        training.erase("head_pooling");
    }
    settings.training = unsetting(spec::resolve(training_parameters, training), "");
    return settings;
}

const MethodEntry* entry_behind(const StudyFile& study, const std::string& model, const std::string& task,
                                const std::string& method, const MethodSettings& settings) {
    const auto values = settings.by_key();
    const MethodEntry* best = nullptr;
    for (const auto& entry : study.methods) {
        const bool fits = entry.name == method && entry.runs_on(model) && entry.runs_on(TaskEntry{.name = task}) &&
                          std::ranges::equal(std::views::keys(entry.with), std::views::keys(settings.with)) &&
                          agrees_with_keys(values, own_keys(entry));
        if (fits && (best == nullptr || own_keys(entry).size() > own_keys(*best).size())) {
            best = &entry;
        }
    }
    return best;
}

} // namespace eigenscope::study
