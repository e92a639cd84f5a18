#include "core/study/single_run.hpp"

#include "core/base/error.hpp"
#include "core/spec/defaults.hpp"
#include "core/store/recorded.hpp"
#include "core/study/variants.hpp"

#include <algorithm>
#include <ranges>
#include <set>

namespace eigenscope::study {
namespace {

/// A study may write 1 for a setting that the run holds as 1.0.
bool is_same_setting(const spec::Value& written, const spec::Value& resolved) {
    const auto* whole = std::get_if<std::int64_t>(&written);
    return written == resolved || (whole != nullptr && spec::Value(static_cast<double>(*whole)) == resolved);
}

spec::Values settings_of(const store::RunRecord& run) {
    spec::Values settings = run.configuration.parameters;
    settings.insert(run.configuration.training.begin(), run.configuration.training.end());
    for (const auto& [companion, parameters] : run.configuration.with) {
        for (const auto& [key, value] : parameters) {
            settings[companion + '.' + key] = value;
        }
    }
    return settings;
}

/// How many of the table's keys the run bears out, or −1 if the table cannot have made it.
int agreement_of(const MethodEntry& method, const store::RunRecord& run) {
    const spec::Values settings = settings_of(run);
    const Grid keys = own_keys(method);
    const bool fits =
        method.name == run.method && method.runs_on(run.configuration.model.name) &&
        std::ranges::equal(std::views::keys(method.with), std::views::keys(run.configuration.with)) &&
        std::ranges::all_of(keys, [&](const auto& grid) {
            return settings.contains(grid.first) && std::ranges::any_of(grid.second, [&](const spec::Value& value) {
                       return value == spec::Value("paper") || is_same_setting(value, settings.at(grid.first));
                   });
        });
    return fits ? static_cast<int>(keys.size()) : -1;
}

void narrow_grid(Grid& grid, const spec::Values& settings) {
    for (auto& [key, values] : grid) {
        if (settings.contains(key)) {
            values = {settings.at(key)};
        }
    }
}

void narrow_task(TaskEntry& task, const store::Condition& condition) {
    // The size reads "250 rows" or "16 a class", and is empty for all rows.
    const std::int64_t size = condition.size.empty() ? 0 : std::stoll(condition.size);
    const auto keep = []<typename Number>(std::vector<Number>& grid, Number value) {
        if (!grid.empty()) {
            grid = {value};
        }
    };
    keep(task.train_size, size);
    keep(task.per_class, size);
    keep(task.label_noise, condition.label_noise);
    keep(task.data_seed, condition.data_seed);
}

/// Other tasks stay, untrained, where they are probed on or serve as a further split.
void narrow_tasks(StudyFile& file, const store::Condition& condition) {
    std::set<std::string> needed{condition.task};
    for (TaskEntry& task : file.tasks) {
        task.fine_tune = task.name == condition.task;
        if (task.fine_tune) {
            narrow_task(task, condition);
            for (const auto& [name, split] : task.splits) {
                needed.insert(split.task);
            }
        }
    }
    std::erase_if(file.tasks, [&](const TaskEntry& task) { return !file.probe && !needed.contains(task.name); });
}

void narrow_methods(StudyFile& file, const store::RunRecord& run) {
    const auto best =
        std::ranges::max_element(file.methods, {}, [&](const auto& own) { return agreement_of(own, run); });
    if (best == file.methods.end() || agreement_of(*best, run) < 0) {
        throw InputError("the study makes the run {} by itself, so it cannot be duplicated alone", run.id);
    }
    MethodEntry method = *best;
    const spec::Values settings = settings_of(run);
    narrow_grid(method.values, settings);
    for (auto& [companion, grid] : method.with) {
        narrow_grid(grid, run.configuration.with.at(companion));
    }
    narrow_grid(file.training, settings);
    for (TaskEntry& task : file.tasks) {
        narrow_grid(task.training, settings);
    }
    // `decouple` may have added the debiasing.
    if (settings.at("debias") != spec::Value("none") && spec::find_method(method.name).debias.empty()) {
        method.values["debias"] = {settings.at("debias")};
    }
    method.select = {};
    method.models = {};
    file.methods = {method};
}

} // namespace

std::string study_of_run(const store::StudyRecord& study, const store::RunRecord& run) {
    const auto place = std::ranges::find(study.runs, run.id, &store::StudyRun::id);
    if (place == study.runs.end() || run.configuration.imported || store::is_recorded(run)) {
        throw InputError("the run {} was not trained by this study, so it cannot be duplicated", run.id);
    }
    const store::Condition& condition = study.conditions.at(place->condition);
    auto file = eigenscope::study::parse_study_file(study.source, std::filesystem::current_path() / "study.toml");
    file.name = study.name + "-copy";
    file.defaults = study.defaults == spec::current_edition ? file.defaults : study.defaults;
    file.models = {condition.model};
    file.seeds = {run.seed};
    file.select = {};
    file.select_seeds = {};
    file.successful_seeds = file.max_seeds = {};
    file.baseline = {};
    file.decouple = false;
    file.retrain_learning_rate = {};
    file.imports = {};
    narrow_tasks(file, condition);
    narrow_methods(file, run);
    return eigenscope::study::study_file_text(file);
}

} // namespace eigenscope::study
