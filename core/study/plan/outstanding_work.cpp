// What a launch would have to do, worked out without changing the workspace.

#include "core/base/strings.hpp"
#include "core/data/changes.hpp"
#include "core/study/schedule/reconciler.hpp"
#include "core/study/schedule/shortfall.hpp"
#include "core/study/schedule/succession.hpp"

#include <algorithm>

namespace eigenscope::study {

OutstandingWork outstanding_work(const Plan& plan, const std::filesystem::path& workspace_folder) {
    std::map<std::string, store::RunRecord> runs;
    std::optional<store::StudyRecord> earlier;
    if (store::Workspace::exists(workspace_folder)) {
        const auto workspace = store::Workspace::open(workspace_folder);
        earlier = workspace.read_study(plan.study.name);
        for (auto& run : workspace.read_runs()) {
            runs[run.id] = run;
        }
    }
    const auto look_up = [&](const std::string& id) { return runs.contains(id) ? &runs.at(id) : nullptr; };
    auto schedule = make_schedule(plan, earlier, look_up, workspace_folder);

    OutstandingWork work{.runs = std::move(schedule.later)};
    if (earlier) {
        work.notes = {succession_of(store::Workspace::at(workspace_folder), *earlier, plan, schedule, look_up).text()};
        const auto paths = data_paths(plan.study);
        std::erase_if(earlier->data_hashes,
                      [&](const auto& file) { return std::ranges::count(paths, file.first) == 0; });
        work.changed_data = data::changed_files(earlier->data_hashes);
    }
    std::size_t keeping_weights = 0;
    for (auto& wanted : schedule.wanted) {
        const auto* stored = look_up(wanted.id);
        if (stored == nullptr || stored->status != store::Status::finished) {
            work.runs.push_back(std::move(wanted));
            continue;
        }
        const store::RunFolder folder(workspace_folder / "runs" / wanted.id);
        const bool keeps_more = wanted.configuration.storage.at("weights") != plan.storage.at("weights");
        keeping_weights += keeps_more && std::filesystem::exists(folder.checkpoint_path()) ? 1 : 0;
        const auto shortfalls = shortfalls_of(folder, *stored, wanted);
        for (const auto& shortfall : shortfalls) {
            ++work.shortfalls[shortfall];
        }
        if (needs_evaluation(*stored, wanted)) {
            work.retrained +=
                !stored->configuration.imported && !std::filesystem::exists(folder.checkpoint_path()) ? 1 : 0;
        } else if (!plan.redo || shortfalls.empty()) {
            ++work.finished;
            continue;
        }
        work.runs.push_back(std::move(wanted));
    }
    if (keeping_weights > 0) {
        work.notes.push_back(fmt::format(R"(weights = "{}" is for the runs that have yet to finish, and deletes none )"
                                         "of the {}. To free that space, delete their checkpoint.h5.",
                                         spec::choice_of(plan.storage, "weights"),
                                         counted(keeping_weights, "finished run's weights", "finished runs' weights")));
    }
    std::erase(work.notes, "");
    return work;
}

} // namespace eigenscope::study
