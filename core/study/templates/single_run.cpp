#include "core/study/templates/single_run.hpp"

#include "core/base/error.hpp"
#include "core/spec/methods.hpp"
#include "core/spec/training.hpp"
#include "core/study/schedule/succession.hpp"
#include "core/study/settings/locked_settings.hpp"

#include <algorithm>
#include <ranges>
#include <set>

namespace eigenscope::study {
namespace {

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

/// Other tasks stay, untrained, where they are retention tasks, are probed on or serve as a further split.
void narrow_tasks(StudyFile& file, const store::Condition& condition) {
    std::set<std::string> needed{condition.task};
    for (TaskEntry& task : file.tasks) {
        if (!task.fine_tune) {
            needed.insert(task.name);
        }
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

/// The copy is a new study without stored settings, so it must state those that the run kept from the original.
void state_kept_settings(StudyFile& file, const TaskEntry& task, MethodEntry& method, const KeptSettings& kept) {
    for (const auto& [key, value] : kept.values) {
        if (const auto dot = key.find('.'); value != spec::Value()) {
            auto& grid = dot == std::string::npos ? method.values : method.with.at(key.substr(0, dot));
            grid.try_emplace(key.substr(dot + 1), 1, value);
        }
    }
    // Remove the study's learning rates, which the method would take once it is the only one.
    if (!kept.shares_rates && !shares_rates(file, task, method)) {
        const auto states_rate = [](const auto& setting) { return is_rate(setting.first); };
        std::erase_if(file.training, states_rate);
        std::ranges::for_each(file.tasks, [&](TaskEntry& own) { std::erase_if(own.training, states_rate); });
    }
}

void narrow_methods(StudyFile& file, const store::RunRecord& run, const store::Condition& condition,
                    const LockedSettings& locked) {
    const auto& own = run.configuration;
    const MethodSettings resolved{own.parameters, own.with, own.training};
    const auto* entry = entry_behind(file, condition.model, condition.task, run.method, resolved);
    if (entry == nullptr) {
        throw InputError("the study makes the run {} by itself, so it cannot be duplicated alone", run.id);
    }
    MethodEntry method = *entry;
    const auto& trained = *std::ranges::find(file.tasks, condition.task, &TaskEntry::name);
    // The model's files are not at hand, so its configuration is rebuilt from the run's record.
    spec::ModelConfig model;
    model.layers = own.model.layers;
    model.hidden_size = own.model.hidden_size;
    model.max_tokens = std::numeric_limits<int>::max();
    model.head_pooling =
        spec::stated_head_pooling(own.training) ? model.head_pooling : spec::pooling_named(own.head_pooling);
    state_kept_settings(file, trained, method, locked.of(trained, method, condition.model, model));
    const spec::Values settings = resolved.by_key();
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
    if (place == study.runs.end() || !run.is_trained_here()) {
        throw InputError("the run {} was not trained by this study, so it cannot be duplicated", run.id);
    }
    const store::Condition& condition = study.conditions.at(place->condition);
    auto file = source_of(study);
    file.name = study.name + "-copy";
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
    narrow_methods(file, run, condition, LockedSettings(study));
    return eigenscope::study::study_file_text(file);
}

} // namespace eigenscope::study
