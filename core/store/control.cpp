#include "core/store/control.hpp"

#include <algorithm>
#include <chrono>
#include <thread>

namespace eigenscope::store {
namespace {

constexpr auto retry_interval = std::chrono::milliseconds(50);

/// Returns false if an engine holds the run, and asks that engine to halt.
bool try_to_halt(const RunFolder& folder, Status target) {
    const auto lock = folder.try_lock();
    if (!lock) {
        if (folder.pending_request() != target) {
            folder.request(target);
        }
        return false;
    }
    folder.clear_request();
    auto run = folder.read(lock);
    if (target == Status::paused ? can_pause(run.status) : can_stop(run.status)) {
        run.status = target;
        folder.write(run);
    }
    return true;
}

} // namespace

bool can_pause(Status status) {
    return status == Status::queued || status == Status::running;
}

bool can_stop(Status status) {
    return can_pause(status) || status == Status::paused || status == Status::interrupted;
}

bool can_resume(Status status) {
    return status != Status::running && status != Status::finished;
}

std::vector<std::string> halt_runs(const Workspace& workspace, const std::vector<std::string>& ids, Status target,
                                   const Progress& progress) {
    // Queued runs are halted first, or the queue would start one in place of each run that halts.
    std::vector<std::string> halted;
    for (const auto& id : ids) {
        const auto run = workspace.read_run(id);
        if (!run.is_recorded() && (target == Status::paused ? can_pause(run.status) : can_stop(run.status))) {
            halted.insert(run.status == Status::running ? halted.end() : halted.begin(), id);
        }
    }
    for (auto waiting = halted; !waiting.empty();) {
        std::erase_if(waiting, [&](const std::string& id) { return try_to_halt(workspace.run(id), target); });
        if (!waiting.empty()) {
            progress.advance("Waiting for the checkpoint", halted.size() - waiting.size(), halted.size());
            std::this_thread::sleep_for(retry_interval);
        }
    }
    std::erase_if(halted, [&](const std::string& id) { return workspace.read_run(id).status == Status::finished; });
    return halted;
}

std::vector<std::string> requeue_runs(const Workspace& workspace, const std::vector<std::string>& ids) {
    std::vector<std::string> queued;
    for (const auto& id : ids) {
        // A run whose run.json cannot be read has no method, and must not keep the others from resuming.
        if (const auto run = workspace.read_run(id); run.method.empty() || run.is_recorded()) {
            continue;
        }
        const auto folder = workspace.run(id);
        auto lock = folder.try_lock();
        // An engine still holds the lock for a moment after it has written its last status.
        while (!lock && can_resume(folder.read().status)) {
            std::this_thread::sleep_for(retry_interval);
            lock = folder.try_lock();
        }
        if (!lock) {
            continue;
        }
        if (auto run = folder.read(lock); can_resume(run.status)) {
            run.requeue();
            folder.clear_request();
            folder.write(run);
            queued.push_back(id);
        }
    }
    return queued;
}

void delete_runs(const Workspace& workspace, const std::vector<std::string>& ids) {
    // A study in progress writes its own record, and would put the runs back.
    if (std::ranges::count(workspace.read_runs(), Status::running, &RunRecord::status) > 0) {
        throw InputError("runs cannot be deleted while one is training; pause the study first");
    }
    const auto lock = [&](const std::string& id) {
        FileLock held = workspace.run(id).try_lock();
        if (!held) {
            throw InputError("the run {} is in use by another process; stop it first", id);
        }
        return held;
    };
    // A refusal comes before anything is deleted. Holding all locks at once could use up the file descriptors.
    std::ranges::for_each(ids, lock);
    for (const std::string& id : ids) {
        const FileLock held = lock(id);
        // The record goes first, so that the folder no longer counts as a run even if the rest of the deletion fails.
        std::filesystem::remove(workspace.run(id).record_path());
        std::filesystem::remove_all(workspace.run(id).path());
    }
    for (StudyRecord& study : workspace.read_studies()) {
        if (std::erase_if(study.runs, [&](const auto& run) { return std::ranges::count(ids, run.id) > 0; }) > 0) {
            workspace.write_study(study);
        }
    }
}

} // namespace eigenscope::store
