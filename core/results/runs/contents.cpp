#include "core/results/runs/contents.hpp"

#include "core/analysis/tasks/task_kind.hpp"
#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/base/strings.hpp"
#include "core/results/runs/recorded_runs.hpp"
#include "core/spec/methods.hpp"

#include <algorithm>
#include <set>

namespace eigenscope::results {
namespace {

std::int64_t studies_stamp(const store::Workspace& workspace) {
    std::int64_t stamp = change_stamp(workspace.names_path()) ^ change_stamp(workspace.notes_path());
    std::error_code missing;
    for (const auto& entry : std::filesystem::directory_iterator(workspace.path() / "studies", missing)) {
        stamp ^= change_stamp(entry.path());
    }
    return stamp;
}

/// Collects the runs that are in no study. Runs drop out of a study when its file is edited, and should stay visible.
store::StudyRecord study_of_unlisted_runs(const Contents& contents) {
    std::set<std::string> placed;
    for (const store::StudyRecord& study : contents.studies) {
        for (const store::StudyRun& run : study.runs) {
            placed.insert(run.id);
        }
    }
    store::StudyRecord strays{.name = std::string(no_study)};
    std::map<std::string, std::size_t> conditions;
    for (const auto& [id, state] : contents.runs) {
        if (placed.contains(id)) {
            continue;
        }
        const store::ModelRef& model = state.record->configuration.model;
        const store::TaskSettings& task = state.record->configuration.task;
        const auto [condition, added] =
            conditions.emplace(model.hash + task.train.hash + task.metric, conditions.size());
        if (added) {
            strays.conditions.push_back({.model = model.name,
                                         .task = task.name,
                                         .metric = task.metric,
                                         .train_rows = task.train.count,
                                         .failure_threshold = task.failure_threshold});
        }
        const auto declared = std::ranges::find(spec::methods(), state.record->method, &spec::Method::name);
        const std::string series = declared != spec::methods().end() ? declared->title : state.record->method;
        if (std::ranges::count(strays.series, series) == 0) {
            strays.series.push_back(series);
        }
        // Their settings may differ in any way, so each is its own group and none is averaged with another.
        strays.runs.push_back({id, condition->second, series, id.substr(0, 8), false});
    }
    std::ranges::stable_sort(strays.runs, {}, [&](const store::StudyRun& run) {
        return std::tuple(run.condition, run.series, contents.run(run.id).record->seed);
    });
    return strays;
}

StoredRun stamps_of(const store::RunFolder& folder) {
    return {.record_stamp = change_stamp(folder.record_path()),
            .events_stamp = change_stamp(folder.events_path()),
            .snapshots_stamp = change_stamp(folder.snapshot_path(0).parent_path())};
}

/// Fills in `stamped`, or reuses the known run and its record object if nothing has changed. A copying tool brings
/// files in any order, so a finished run's snapshots may arrive after its record.
void refresh(StoredRun& stamped, const store::Workspace& workspace, const std::string& id, const StoredRun* known) {
    const bool same_files = known != nullptr && known->record_stamp == stamped.record_stamp &&
                            known->events_stamp == stamped.events_stamp &&
                            known->snapshots_stamp == stamped.snapshots_stamp;
    // Only a lock or a heartbeat distinguishes a running run from an interrupted one, and no stamp covers those.
    const auto status = same_files ? known->record->status : store::Status::running;
    if (status != store::Status::running && status != store::Status::interrupted) {
        stamped = *known;
        return;
    }
    if (!stamped.record) {
        stamped.record = std::make_shared<store::RunRecord>(workspace.read_run(id));
    }
    if (status == store::Status::interrupted && stamped.record->status == status) {
        stamped = *known;
        return;
    }
    stamped.snapshots = workspace.run(id).snapshot_steps();
    stamped.damage = workspace.run(id).damage(*stamped.record);
}

} // namespace

int StoredRun::snapshot_at(int step) const {
    step = step < 0 && record->best_step > 0 ? record->best_step : step;
    const auto after = step < 0 ? snapshots.end() : std::ranges::upper_bound(snapshots, step);
    return after == snapshots.begin() ? -1 : *(after - 1);
}

const store::StudyRecord* Contents::find_study(const std::string& name) const {
    const auto found = std::ranges::find(studies, name, &store::StudyRecord::name);
    return found == studies.end() ? nullptr : &*found;
}

std::vector<std::string> Contents::damage_in(const store::StudyRecord& study) const {
    std::set<std::string> found;
    for (const store::StudyRun& entry : study.runs) {
        if (const StoredRun& own = run(entry.id); !own.damage.empty()) {
            found.insert(fmt::format("the run {} is damaged: {}. `eigenscope run --redo` trains it again", entry.id,
                                     join(own.damage)));
        } else if (entry.reported && own.record->method.empty()) {
            found.insert(own.record->error);
        }
    }
    for (const std::string& id : missing.contains(study.name) ? missing.at(study.name) : std::vector<std::string>()) {
        found.insert(fmt::format("the run {} is missing from the workspace. `eigenscope run` trains it again", id));
    }
    return {found.begin(), found.end()};
}

const StoredRun& Contents::run(const std::string& id) const {
    const auto found = runs.find(id);
    if (found == runs.end()) {
        throw InputError("the workspace has no run '{}'", id);
    }
    return found->second;
}

std::vector<std::filesystem::path> data_files_of(const Contents& contents) {
    std::vector<std::filesystem::path> files;
    for (const store::StudyRecord& study : contents.studies) {
        for (const auto& [path, hash] : study.data_hashes) {
            files.emplace_back(path);
        }
        files.emplace_back(study.file);
    }
    return files;
}

std::shared_ptr<const Contents> read_contents(const store::Workspace& workspace,
                                              const std::shared_ptr<const Contents>& previous) {
    Contents contents{.studies_stamp = studies_stamp(workspace)};
    bool changed = !previous || previous->studies_stamp != contents.studies_stamp;
    // The stamps are read first, so that a change during the reading is seen the next time.
    for (const std::string& id : workspace.run_ids()) {
        contents.runs[id] = stamps_of(workspace.run(id));
    }
    for (store::RunRecord& record : previous ? std::vector<store::RunRecord>() : workspace.read_runs()) {
        if (const auto run = contents.runs.find(record.id); run != contents.runs.end()) {
            run->second.record = std::make_shared<store::RunRecord>(std::move(record));
        }
    }
    for (auto& [id, run] : contents.runs) {
        const StoredRun* known = previous && previous->runs.contains(id) ? &previous->runs.at(id) : nullptr;
        refresh(run, workspace, id, known);
        changed = changed || known == nullptr || run.record != known->record;
    }
    if (!changed && contents.runs.size() == previous->runs.size()) {
        return previous;
    }
    contents.names = workspace.read_run_names();
    contents.notes = workspace.read_run_notes();
    contents.studies = workspace.read_studies();
    for (store::StudyRecord& study : contents.studies) {
        for (const store::StudyRun& run : study.runs) {
            if (run.reported && !contents.runs.contains(run.id)) {
                contents.missing[study.name].push_back(run.id);
            }
        }
        std::erase_if(study.runs, [&](const store::StudyRun& run) { return !contents.runs.contains(run.id); });
    }
    std::vector<const store::RunRecord*> records(contents.runs.size());
    std::ranges::transform(contents.runs, records.begin(), [](const auto& run) { return run.second.record.get(); });
    place_recorded_runs(contents.studies, records);
    if (store::StudyRecord strays = study_of_unlisted_runs(contents); !strays.runs.empty()) {
        contents.studies.push_back(std::move(strays));
    }
    // Opened embeddings and unreadable runs state no metric, and every view asks for one.
    for (store::StudyRecord& study : contents.studies) {
        for (store::Condition& condition : study.conditions) {
            if (condition.metric.empty()) {
                condition.metric = analysis::find_task_kind({}).metrics.front().name;
            }
        }
    }
    return std::make_shared<Contents>(std::move(contents));
}

} // namespace eigenscope::results
