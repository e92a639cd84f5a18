#include "core/results/contents.hpp"

#include "core/base/error.hpp"
#include "core/base/files.hpp"

#include <algorithm>
#include <set>

namespace eigenscope::results {
namespace {

std::int64_t studies_stamp(const store::Workspace& workspace) {
    std::int64_t stamp = change_stamp(workspace.names_path());
    std::error_code missing;
    for (const auto& entry : std::filesystem::directory_iterator(workspace.path() / "studies", missing)) {
        stamp ^= change_stamp(entry.path());
    }
    return stamp;
}

/// Runs drop out of a study when its file is edited, and should not vanish from sight with that.
store::StudyRecord study_of_strays(const Contents& contents) {
    std::set<std::string> placed;
    for (const store::StudyRecord& study : contents.studies) {
        for (const store::StudyRun& run : study.runs) {
            placed.insert(run.id);
        }
    }
    store::StudyRecord strays{.name = "(runs in no study)"};
    std::map<std::string, std::size_t> conditions;
    for (const auto& [id, state] : contents.runs) {
        if (placed.contains(id)) {
            continue;
        }
        const store::ModelRef& model = state.record->configuration.model;
        const store::TaskSettings& task = state.record->configuration.task;
        const auto [condition, added] = conditions.emplace(model.hash + task.train.hash, conditions.size());
        if (added) {
            strays.conditions.push_back(
                {.model = model.name, .task = task.name, .metric = task.metric, .train_rows = task.train.count});
        }
        if (std::ranges::count(strays.series, state.record->method) == 0) {
            strays.series.push_back(state.record->method);
        }
        // Their settings may differ in any way, so each is its own group and none is averaged with another.
        strays.runs.push_back({id, condition->second, state.record->method, id.substr(0, 8)});
    }
    return strays;
}

/// Keeps the known state, with its very record, if nothing has changed. A copying tool brings files in any order, so a
/// finished run's snapshots may come after its record.
RunState read_run_state(const store::Workspace& workspace, const std::string& id, const RunState* known) {
    const store::RunFolder folder = workspace.run(id);
    // Stamps come first, so that a change during the reading is seen the next time.
    RunState state{.record_stamp = change_stamp(folder.path() / "run.json"),
                   .events_stamp = change_stamp(folder.events_path()),
                   .snapshots_stamp = change_stamp(folder.snapshot_path(0).parent_path())};
    const bool same_files = known != nullptr && known->record_stamp == state.record_stamp &&
                            known->events_stamp == state.events_stamp &&
                            known->snapshots_stamp == state.snapshots_stamp;
    // These two are told apart by a lock or a heartbeat, which no stamp covers.
    const auto is_live = [](store::Status status) {
        return status == store::Status::running || status == store::Status::interrupted;
    };
    if (same_files && !is_live(known->record->status)) {
        return *known;
    }
    state.record = std::make_shared<store::RunRecord>(workspace.read_run(id));
    if (same_files && state.record->status == store::Status::interrupted &&
        known->record->status == state.record->status) {
        return *known;
    }
    state.snapshots = folder.snapshot_steps();
    return state;
}

} // namespace

int RunState::snapshot_at(int step) const {
    const auto after = step < 0 ? snapshots.end() : std::ranges::upper_bound(snapshots, step);
    return after == snapshots.begin() ? -1 : *(after - 1);
}

const store::StudyRecord* Contents::find_study(const std::string& name) const {
    const auto found = std::ranges::find(studies, name, &store::StudyRecord::name);
    return found == studies.end() ? nullptr : &*found;
}

const RunState& Contents::run(const std::string& id) const {
    const auto found = runs.find(id);
    if (found == runs.end()) {
        throw InputError("the workspace has no run '{}'", id);
    }
    return found->second;
}

std::shared_ptr<const Contents> read_contents(const store::Workspace& workspace,
                                              const std::shared_ptr<const Contents>& previous) {
    Contents contents{.studies_stamp = studies_stamp(workspace)};
    bool changed = !previous || previous->studies_stamp != contents.studies_stamp;
    for (const std::string& id : workspace.run_ids()) {
        const RunState* known = previous && previous->runs.contains(id) ? &previous->runs.at(id) : nullptr;
        const RunState& state = contents.runs[id] = read_run_state(workspace, id, known);
        changed = changed || known == nullptr || state.record != known->record;
    }
    if (!changed && contents.runs.size() == previous->runs.size()) {
        return previous;
    }
    contents.names = workspace.read_run_names();
    contents.studies = workspace.read_studies();
    for (store::StudyRecord& study : contents.studies) {
        std::erase_if(study.runs, [&](const store::StudyRun& run) { return !contents.runs.contains(run.id); });
    }
    if (store::StudyRecord strays = study_of_strays(contents); !strays.runs.empty()) {
        contents.studies.push_back(std::move(strays));
    }
    return std::make_shared<Contents>(std::move(contents));
}

} // namespace eigenscope::results
