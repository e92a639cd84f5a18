#include "core/study/schedule/reconciler.hpp"

#include "core/base/audience.hpp"
#include "core/base/files.hpp"
#include "core/data/changes.hpp"
#include "core/study/schedule/shortfall.hpp"
#include "core/study/schedule/succession.hpp"

#include <algorithm>

namespace eigenscope::study {

namespace fs = std::filesystem;
using store::RunRecord;
using store::Status;

namespace {

/// Returns the stored run, queued again with the plan's paths, device and storage, and with every evaluation that
/// either record asks for.
RunRecord updated(RunRecord stored, const RunRecord& wanted) {
    auto earlier = std::exchange(stored.configuration, wanted.configuration);
    auto& task = stored.configuration.task;
    for (auto& [name, split] : earlier.task.splits) {
        // A run that has begun keeps its probe rows, so that its snapshots stay comparable.
        if (stored.provenance.contains("started") || !task.splits.contains(name)) {
            task.splits[name] = std::move(split);
        }
    }
    task.probes.merge(earlier.task.probes);
    task.trained_probes.merge(earlier.task.trained_probes);
    task.retention.merge(earlier.task.retention);
    task.path_points = earlier.task.path_points;
    task.direct_probe = task.direct_probe || earlier.task.direct_probe;
    if (task.head_training.empty() && !earlier.task.head_training.empty()) {
        task.head_training = earlier.task.head_training;
        task.bias_run = earlier.task.bias_run;
    }
    // The first and last snapshots are written again, and must not lose what they had.
    if (spec::flag_of(earlier.storage, "vectors")) {
        stored.configuration.storage["vectors"] = true;
    }
    std::set layers(earlier.stored_layers.begin(), earlier.stored_layers.end());
    layers.insert(wanted.configuration.stored_layers.begin(), wanted.configuration.stored_layers.end());
    stored.configuration.stored_layers.assign(layers.begin(), layers.end());
    stored.origin = wanted.origin;
    for (const auto& [name, value] : wanted.provenance) {
        stored.provenance[name] = value;
    }
    stored.requeue();
    return stored;
}

/// Returns the run as if it had never started, but with everything that other studies ask of it.
RunRecord restarted(const RunRecord& stored, const RunRecord& wanted) {
    auto run = wanted;
    run.configuration = stored.configuration;
    return updated(std::move(run), wanted);
}

/// Tightens the permissions of rows and runs that were stored when more users could read their source files.
void restrict_earlier_copies(const store::Workspace& workspace, const Plan& plan, const store::StudyRecord& earlier) {
    for (const auto& [file, rows] : plan.rows.files()) {
        if (!plan.rows.is_public(file)) {
            restrict_to_audience(workspace.rows_path({.file = file}));
        }
    }
    for (const auto& run : earlier.runs) {
        if (restrict_to_audience(workspace.run(run.id).path())) {
            const auto task = workspace.read_run(run.id).configuration.task;
            if (task.train.count > 0) {
                restrict_to_audience(workspace.rows_path(task.train));
            }
            for (const auto& [name, split] : task.splits) {
                restrict_to_audience(workspace.rows_path(split.rows));
                if (split.documents.count > 0) {
                    restrict_to_audience(workspace.rows_path(split.documents));
                }
            }
        }
    }
}

/// Removes each run that was imported from an unfinished Trainer, if the study now imports that folder again.
void remove_outdated_imports(const store::Workspace& workspace, const store::StudyRecord& earlier,
                             const std::vector<RunRecord>& wanted) {
    std::set<std::string> ids;
    std::set<std::string> folders;
    for (const auto& run : wanted) {
        ids.insert(run.id);
        folders.insert(run.configuration.imported ? run.configuration.imported->folder : "");
    }
    for (const auto& listed : earlier.runs) {
        const auto folder = workspace.run(listed.id);
        const auto lock = ids.contains(listed.id) || !folder.exists() ? store::FileLock() : folder.try_lock();
        const auto run = lock ? workspace.read_run(listed.id) : RunRecord();
        if (const auto& source = run.configuration.imported;
            source && source->steps.back() < run.total_steps && folders.contains(source->folder)) {
            fs::remove_all(folder.path());
        }
    }
}

} // namespace

Reconciler::Reconciler(const Plan& plan, store::Workspace workspace, Halted halted)
    : plan_(plan), workspace_(std::move(workspace)), halted_(halted), record_(workspace_.read_study(plan.study.name)),
      data_hashes_(data::hash_files(data_paths(plan.study))) {
    plan.rows.store_in(workspace_);
    restrict_earlier_copies(workspace_, plan, record_.value_or(store::StudyRecord()));
    for (const auto& model : plan.models) {
        auto names = model.tokenizer.files();
        names.emplace_back("config.json");
        for (const auto& name : names) {
            if (const auto copy = workspace_.model_folder(model.reference) / name; !fs::exists(copy)) {
                write_public_file(copy, read_file(fs::path(model.reference.folder) / name));
            }
        }
    }
}

const RunRecord* Reconciler::look_up(const std::string& id) {
    if (unwritable_.contains(id)) {
        return &unwritable_.at(id);
    }
    if (!runs_.contains(id) && workspace_.run(id).exists()) {
        runs_[id] = workspace_.read_run(id);
    }
    return runs_.contains(id) ? &runs_.at(id) : nullptr;
}

bool Reconciler::needs_redoing(const RunRecord& stored, const RunRecord& wanted) const {
    return plan_.redo && stored.status == Status::finished && !reconciled_.contains(wanted.id) &&
           !shortfalls_of(workspace_.run(wanted.id), stored, wanted).empty();
}

bool Reconciler::needs_queueing(const RunRecord& stored, const RunRecord& wanted) const {
    // A run whose run.json cannot be read has no method, and is left for the user to look at.
    return stored.status == Status::finished ? needs_evaluation(stored, wanted) || needs_redoing(stored, wanted)
                                             : halted_ == Halted::queued_again && !reconciled_.contains(wanted.id) &&
                                                   stored.status != Status::running && !stored.method.empty();
}

bool Reconciler::reconcile(const RunRecord& wanted) {
    const auto* known = look_up(wanted.id);
    if (known == nullptr ? reconciled_.contains(wanted.id) : !needs_queueing(*known, wanted)) {
        reconciled_.insert(wanted.id);
        return false;
    }
    try {
        return write_queued(wanted);
    } catch (const std::system_error& error) {
        if (error.code() != std::errc::permission_denied) {
            throw;
        }
        // One folder of another user's must not hold up the rest of the study.
        auto& run = unwritable_[wanted.id] = wanted;
        run.status = Status::error;
        run.error = error.what();
        reconciled_.insert(wanted.id);
        return true;
    }
}

bool Reconciler::write_queued(const RunRecord& wanted) {
    const auto folder = workspace_.run(wanted.id);
    const auto lock = folder.try_lock();
    if (!lock) {
        return false;
    }
    if (!folder.exists()) {
        folder.write(wanted);
    } else if (const auto stored = folder.read(lock); needs_redoing(stored, wanted)) {
        // In this order, a kill leaves a finished run that is seen to be damaged, and no queued one with old files.
        clear_recordings(folder);
        folder.write(restarted(stored, wanted));
    } else if (needs_queueing(stored, wanted)) {
        folder.clear_request();
        folder.write(updated(stored, wanted));
    }
    reconciled_.insert(wanted.id);
    runs_[wanted.id] = folder.read(lock);
    return true;
}

void Reconciler::prune(const std::vector<std::string>& ids) {
    std::optional<std::set<std::string>> shared;
    for (const auto& id : ids) {
        const auto folder = workspace_.run(id);
        if (!fs::exists(folder.checkpoint_path())) {
            continue;
        }
        if (!shared) {
            shared.emplace();
            for (const auto& study : workspace_.read_studies()) {
                for (const auto& run : study.name == plan_.study.name ? std::vector<store::StudyRun>() : study.runs) {
                    shared->insert(run.id);
                }
            }
        }
        // Another study may have been promised these weights.
        if (const auto lock = folder.try_lock();
            lock && !shared->contains(id) && folder.read(lock).status == Status::finished) {
            fs::remove(folder.checkpoint_path());
        }
    }
}

bool Reconciler::refresh() {
    bool matters = false;
    for (auto entry = runs_.begin(); entry != runs_.end();) {
        auto& [id, run] = *entry;
        // These two statuses are derived from the lock and the heartbeat, and change while run.json does not.
        const bool derived = run.status == Status::running || run.status == Status::interrupted;
        if (run.status != Status::finished) {
            const auto stamp = change_stamp(workspace_.run(id).record_path());
            if (stamp == 0) {
                matters = true;
                entry = runs_.erase(entry);
                continue;
            }
            if (std::exchange(stamps_[id], stamp) != stamp || derived) {
                const bool was_error = std::exchange(run, workspace_.read_run(id)).status == Status::error;
                matters = matters || run.status == Status::finished || was_error != (run.status == Status::error);
            }
        }
        ++entry;
    }
    return matters;
}

void Reconciler::reschedule() {
    // Queueing a run again can reopen a choice that its error had closed.
    for (bool changed = true; changed;) {
        schedule_ =
            make_schedule(plan_, record_, [this](const std::string& id) { return look_up(id); }, workspace_.path());
        // Each pass reconciles an id only once, since a second table cell that wants it may have to move to another id.
        std::set<std::string> seen;
        changed = std::ranges::count_if(schedule_.wanted, [&](const RunRecord& run) {
                      return !seen.contains(run.id) && reconcile(run) && seen.insert(run.id).second;
                  }) > 0;
    }
    schedule_.record.data_hashes = data_hashes_;
    if (record_ && !plan_.study.imports.empty()) {
        remove_outdated_imports(workspace_, *record_, schedule_.wanted);
    }
    if (std::exchange(is_first_schedule_, false) && record_) {
        const auto succession = succession_of(workspace_, *record_, plan_, schedule_,
                                              [this](const std::string& id) { return look_up(id); });
        if (!succession.cause.empty()) {
            workspace_.write_study(superseded(*record_, succession.earlier_name));
        }
    }
    if (!record_ || store::to_json_text(*record_) != store::to_json_text(schedule_.record)) {
        workspace_.write_study(schedule_.record);
        record_ = schedule_.record;
    }
}

std::vector<RunRecord> Reconciler::update() {
    if (refresh() || !all_reconciled_) {
        reschedule();
    }
    prune(schedule_.prunable);
    std::erase_if(schedule_.prunable,
                  [this](const std::string& id) { return !fs::exists(workspace_.run(id).checkpoint_path()); });

    all_reconciled_ = true;
    std::vector<RunRecord> runs;
    std::set<std::string> listed;
    for (const auto& wanted : schedule_.wanted) {
        const auto* stored = look_up(wanted.id);
        const auto& task = wanted.configuration.task;
        if (stored == nullptr && reconciled_.contains(wanted.id)) {
            continue;
        }
        // A run that another process had locked is still to be reconciled, and so counts as running.
        const bool pending = !reconciled_.contains(wanted.id) ||
                             (stored->status == Status::finished && needs_evaluation(*stored, wanted));
        all_reconciled_ = all_reconciled_ && !pending;
        if (listed.insert(wanted.id).second) {
            const store::Condition judge{.metric = task.metric, .failure_threshold = task.failure_threshold};
            runs.push_back(stored != nullptr ? judge.judged(*stored) : wanted);
            runs.back().status = pending ? Status::running : runs.back().status;
        }
    }
    return runs;
}

} // namespace eigenscope::study
