#include "core/study/settings/locked_settings.hpp"

#include "core/base/error.hpp"
#include "core/base/strings.hpp"
#include "core/study/schedule/succession.hpp"

#include <algorithm>
#include <ranges>

namespace eigenscope::study {
namespace {

MethodSettings settings_in(const store::SeriesSettings& stored) {
    return {stored.parameters, stored.with, stored.training};
}

spec::Values without(spec::Values values, const spec::Values& stated) {
    std::erase_if(values, [&](const auto& setting) { return stated.contains(setting.first); });
    return values;
}

bool has_same_methods(const MethodEntry& first, const MethodEntry& second) {
    return first.name == second.name && std::ranges::equal(std::views::keys(first.with), std::views::keys(second.with));
}

/// Only the last part of the name is compared, since a model's folder may have moved with the workspace.
bool is_same_model(const store::SeriesSettings& stored, const std::string& name, const spec::ModelConfig& model) {
    return std::filesystem::path(stored.model).filename() == std::filesystem::path(name).filename() &&
           stored.layers == model.layers && stored.hidden_size == model.hidden_size;
}

} // namespace

LockedSettings::LockedSettings(const store::StudyRecord& stored) {
    if (stored.settings.empty()) {
        return;
    }
    source_ = source_of(stored);
    storage_ = without(stored.storage, source_.storage);
    bias_ = without(stored.bias, source_.bias);
    for (const auto& series : stored.settings) {
        const auto task = std::ranges::find(source_.tasks, series.task, &TaskEntry::name);
        const auto* method = entry_behind(source_, series.model, series.task, series.method, settings_in(series));
        if (task != source_.tasks.end() && method != nullptr) {
            series_.push_back({series, static_cast<std::size_t>(task - source_.tasks.begin()),
                               static_cast<std::size_t>(method - source_.methods.data())});
        }
    }
}

const LockedSettings::Series* LockedSettings::nearest(const TaskEntry& task, const MethodEntry& method,
                                                      const std::string& model_name,
                                                      const spec::ModelConfig& model) const {
    const auto keys = own_keys(method);
    std::vector<std::array<bool, 4>> likeness;
    for (const auto& earlier : source_.methods) {
        const auto its_keys = own_keys(earlier);
        likeness.push_back({has_same_methods(earlier, method), earlier.title == method.title, its_keys == keys,
                            std::ranges::equal(std::views::keys(its_keys), std::views::keys(keys))});
    }
    // An embedding model has other defaults than a classifier, so neither takes the other's settings.
    const auto fits = [&](const Series& series) {
        const auto& training = series.stored.training;
        return is_same_model(series.stored, model_name, model) &&
               (training.at("cosine_scale") != spec::Value()) == model.embeds;
    };
    const auto rank = [&](const Series& series) {
        const auto& stored = series.stored;
        return std::tuple(fits(series), likeness[series.method], stored.model == model_name, stored.task == task.name);
    };
    const auto best = std::ranges::max_element(series_, {}, rank);
    return best != series_.end() && fits(*best) ? &*best : nullptr;
}

spec::Values LockedSettings::departures_of(const Series& series, const spec::ModelConfig& model) const {
    const auto& method = source_.methods[series.method];
    const auto stored = settings_in(series.stored).by_key();
    spec::Values stated;
    for (const auto& [key, values] :
         stated_grid(source_, source_.tasks[series.task], method, model, series.stored.shares_rates)) {
        stated[key] = stored.contains(key) ? stored.at(key) : values.front();
    }
    const auto with = [&](spec::Values departures) {
        departures.insert(stated.begin(), stated.end());
        return resolved(method, model, departures).by_key();
    };
    spec::Values departures;
    for (const auto& [key, today] : with({})) {
        // The device is not part of a run's identity, and may have been set by another study that lists the run.
        if (key != "device" && !stated.contains(key) && stored.contains(key) && stored.at(key) != today) {
            departures[key] = stored.at(key);
        }
    }
    // Drop the settings that follow from others, as REPINA's layer does from lambda, so that they can follow a grid
    // too.
    const auto wanted = with(departures);
    for (const auto& [key, value] : spec::Values(departures)) {
        if (departures.erase(key); with(departures) != wanted) {
            departures[key] = value;
        }
    }
    return departures;
}

KeptSettings LockedSettings::of(const TaskEntry& task, const MethodEntry& method, const std::string& model_name,
                                const spec::ModelConfig& model) const {
    const auto* series = nearest(task, method, model_name, model);
    if (series == nullptr) {
        return {};
    }
    const auto& earlier = source_.methods[series->method];
    auto values = departures_of(*series, model);
    if (has_same_methods(earlier, method)) {
        return {values, series->stored.shares_rates && !earlier.values.contains("learning_rate")};
    }
    const auto its_defaults = resolved(earlier, model, {}).training;
    const auto own_defaults = resolved(method, model, {}).training;
    std::erase_if(values, [&](const auto& setting) {
        return !own_defaults.contains(setting.first) ||
               own_defaults.at(setting.first) != its_defaults.at(setting.first);
    });
    return {values};
}

std::string kept_settings_note(const std::string& subject, const spec::Values& kept, const spec::Values& today) {
    std::vector<std::string> then;
    std::vector<std::string> now;
    for (const auto& [key, value] : today) {
        for (const auto& [texts, own] : {std::pair(&then, kept.at(key)), {&now, value}}) {
            if (kept.at(key) != value && own != spec::Value()) {
                texts->push_back(key + " = " + spec::value_text(own));
            }
        }
    }
    return kept == today ? ""
                         : fmt::format("{} keeps the settings that the study was launched with ({}), where today's "
                                       "defaults give {}. `eigenscope run --new-defaults` takes today's, and the "
                                       "earlier results stay in the workspace.",
                                       subject, then.empty() ? "none" : join(then), now.empty() ? "none" : join(now));
}

} // namespace eigenscope::study
