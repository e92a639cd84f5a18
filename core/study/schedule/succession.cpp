#include "core/study/schedule/succession.hpp"

#include "core/base/strings.hpp"
#include "core/data/changes.hpp"
#include "core/study/file/input_paths.hpp"
#include "core/study/plan/run_identity.hpp"

#include <algorithm>
#include <ranges>
#include <set>

namespace eigenscope::study {
namespace {

/// Returns the task's keys as text, without its training settings or its files' folders. The text is empty if the study
/// has no such task.
std::string reading_of(const StudyFile& study, const std::string& name) {
    const auto task = std::ranges::find(study.tasks, name, &TaskEntry::name);
    if (task == study.tasks.end()) {
        return {};
    }
    StudyFile alone{.tasks = {*task}};
    alone.tasks.front().training.clear();
    for_each_input_path(alone, [](std::string& path) { path = std::filesystem::path(path).filename(); });
    return study_file_text(alone);
}

bool has_same_files(const store::StudyRecord& earlier, const StudyFile& study, const std::string& task) {
    const StudyFile alone{.tasks = {*std::ranges::find(study.tasks, task, &TaskEntry::name)}};
    const auto known = std::views::values(earlier.data_hashes);
    return std::ranges::all_of(data::hash_files(data_paths(alone)),
                               [&](const auto& file) { return std::ranges::count(known, file.second) > 0; });
}

/// The tasks of the dropped runs whose rows or labels differ, though neither their files nor their keys do.
std::vector<std::string> tasks_read_anew(const store::StudyRecord& earlier, const Plan& plan, const Schedule& schedule,
                                         const std::vector<const store::RunRecord*>& dropped) {
    std::set<std::string> wanted_data;
    for (const auto& run : schedule.wanted) {
        wanted_data.insert(data_identity(run.configuration.task));
    }
    std::set<std::string> changed;
    for (const auto* run : dropped) {
        // Another model may have a head of its own, and so other outputs.
        const auto is_its_model = [&](const PlannedModel& model) {
            return model.reference.hash == run->configuration.model.hash;
        };
        if (std::ranges::any_of(plan.models, is_its_model) &&
            !wanted_data.contains(data_identity(run->configuration.task))) {
            changed.insert(run->configuration.task.name);
        }
    }
    const auto source = source_of(earlier);
    std::vector<std::string> tasks;
    std::ranges::copy_if(changed, std::back_inserter(tasks), [&](const std::string& task) {
        const auto is_planned = std::ranges::count(plan.conditions, task, &store::Condition::task) > 0;
        return is_planned && reading_of(source, task) == reading_of(plan.study, task) &&
               has_same_files(earlier, plan.study, task);
    });
    return tasks;
}

std::string cause_of(const store::StudyRecord& earlier, const Plan& plan, const Schedule& schedule,
                     const std::vector<const store::RunRecord*>& dropped) {
    if (const auto tasks = tasks_read_anew(earlier, plan, schedule, dropped); !tasks.empty()) {
        return fmt::format("The files of {} give other rows or labels than when the study was launched, as "
                           "Eigenscope now reads or splits them differently, and so they get new runs",
                           join(tasks));
    }
    if (plan.takes_new_defaults) {
        return "Today's defaults make new runs";
    }
    if (!plan.file.empty() && !earlier.file.empty() && plan.file != earlier.file) {
        return fmt::format("The workspace's study of this name comes from another file, {}", earlier.file);
    }
    const bool shares_task = std::ranges::any_of(earlier.conditions, [&](const store::Condition& condition) {
        return std::ranges::count(plan.conditions, condition.task, &store::Condition::task) > 0;
    });
    return shares_task ? "" : "The workspace's study of this name has other tasks";
}

/// Returns a name that is free, or that a killed launch has already given to this same study.
std::string earlier_name_for(const store::Workspace& workspace, const store::StudyRecord& earlier) {
    for (int number = 1;; ++number) {
        auto name = fmt::format("{} (earlier{})", earlier.name, number > 1 ? fmt::format(" {}", number) : "");
        const auto taken = workspace.read_study(name);
        if (!taken || (taken->superseded &&
                       std::ranges::equal(taken->runs, earlier.runs, {}, &store::StudyRun::id, &store::StudyRun::id))) {
            return name;
        }
    }
}

} // namespace

StudyFile source_of(const store::StudyRecord& study) {
    return parse_study_file(study.source, std::filesystem::current_path() / "stored study");
}

std::string Succession::text() const {
    if (dropped == 0) {
        return {};
    }
    return cause.empty()
               ? fmt::format("{} no longer part of the study. Such runs stay in the workspace, where `eigenscope runs` "
                             "and the window show them.",
                             counted(dropped, "finished run is", "finished runs are"))
               : fmt::format("{}. The earlier results stay in the workspace as the study \"{}\".", cause, earlier_name);
}

Succession succession_of(const store::Workspace& workspace, const store::StudyRecord& earlier, const Plan& plan,
                         const Schedule& schedule, const RunLookup& stored) {
    std::set<std::string> seen;
    for (const auto& run : schedule.wanted) {
        seen.insert(run.id);
    }
    std::vector<const store::RunRecord*> dropped;
    for (const auto& listed : earlier.runs) {
        const auto* run = listed.reported && seen.insert(listed.id).second ? stored(listed.id) : nullptr;
        if (run != nullptr && run->status == store::Status::finished) {
            dropped.push_back(run);
        }
    }
    // A plan without its weights has no ids to compare.
    if (dropped.empty() || seen.contains("")) {
        return {};
    }
    return {dropped.size(), cause_of(earlier, plan, schedule, dropped), earlier_name_for(workspace, earlier)};
}

store::StudyRecord superseded(store::StudyRecord earlier, const std::string& name) {
    if (!earlier.source.empty()) {
        auto source = source_of(earlier);
        source.name = name;
        earlier.source = study_file_text(source);
    }
    earlier.name = name;
    earlier.superseded = true;
    return earlier;
}

std::vector<std::string> data_paths(const StudyFile& study) {
    std::vector<std::string> paths;
    for (const auto& task : study.tasks) {
        paths.insert(paths.end(), {task.train, task.eval});
        for (const auto& [name, split] : task.splits) {
            paths.push_back(split.path);
        }
    }
    std::erase(paths, "");
    return paths;
}

} // namespace eigenscope::study
