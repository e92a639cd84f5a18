#include "core/launch/ssh/host_queue.hpp"

#include "core/base/process.hpp"
#include "core/launch/launcher.hpp"
#include "core/launch/slurm/control.hpp"
#include "core/launch/ssh/agreement.hpp"
#include "core/launch/ssh/host.hpp"
#include "core/store/batch.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <thread>

namespace eigenscope::launch::ssh {

namespace fs = std::filesystem;

namespace {

/// A cluster's controller serves everyone, and asks not to be polled much.
constexpr auto settling_interval = std::chrono::seconds(30);
/// An ended queue is kept for longer than a laptop that follows it is likely to stay offline.
constexpr auto ended_queue_lifetime = std::chrono::days(90);

struct QueueFolder {
    fs::path path;

    fs::path order_path() const { return path / "order.json"; }
    fs::path state_path() const { return path / "state.json"; }
    fs::path lock_path() const { return path / "lock"; }
    fs::path log_path() const { return path / "log"; }
    /// This file exists once a later launch of the same study has taken over.
    fs::path relief_path() const { return path / "relieved"; }

    bool is_alive() const { return store::FileLock::is_held(lock_path()); }
    StartRequest order() const { return nlohmann::json::parse(read_file(order_path())); }
    QueueState state() const { return nlohmann::json::parse(read_file(state_path())); }
    void write(const QueueState& state) const { write_file(state_path(), message_text(state)); }
};

std::vector<QueueFolder> queues_of(const store::Workspace& workspace) {
    std::vector<QueueFolder> queues;
    for (const auto& entry : fs::directory_iterator(workspace.path() / queues_folder)) {
        if (const QueueFolder queue{entry.path()}; fs::exists(queue.order_path())) {
            queues.push_back(queue);
        }
    }
    return queues;
}

std::vector<QueueFolder> live_queues_of(const store::Workspace& workspace, const std::string& study) {
    auto queues = queues_of(workspace);
    std::erase_if(queues, [&](const auto& queue) { return !queue.is_alive() || queue.order().study_name != study; });
    return queues;
}

std::vector<std::string> runs_of(const store::Workspace& workspace, const StartRequest& order) {
    auto ids = order.ids;
    if (const auto study = ids.empty() ? workspace.read_study(order.study_name) : std::nullopt) {
        std::ranges::transform(study->runs, std::back_inserter(ids), &store::StudyRun::id);
    }
    std::ranges::sort(ids);
    ids.erase(std::ranges::unique(ids).begin(), ids.end());
    return ids;
}

/// On the host, a free lock tells at once that an engine has died. A copy would have to wait for its heartbeat to grow
/// old.
void record_interruptions(const store::Workspace& workspace, const std::vector<store::RunRecord>& runs) {
    for (const auto& run : runs) {
        const auto folder = workspace.run(run.id);
        if (const auto lock = run.status == store::Status::interrupted ? folder.try_lock() : store::FileLock()) {
            folder.write(folder.read(lock));
        }
    }
}

class QueueWorker {
public:
    QueueWorker(const fs::path& folder, const std::stop_token& stop)
        : folder_{folder}, order_(folder_.order()), workspace_(store::Workspace::open(order_.workspace)),
          state_(folder_.state()),
          progress_{.on_advance = [this](auto activity, auto done, auto total) { advance(activity, done, total); },
                    .on_note = [this](std::string_view text) { note(text); },
                    .stop = stop} {}

    void run() {
        try {
            order_.ids.empty() ? run_study() : run_queued();
            get_under_way();
        } catch (const Cancelled&) {
            state_.failure = {"the queue was ended by a signal; the same command continues from the checkpoints"};
        } catch (const std::exception& error) {
            state_.failure = failure_of(error);
        }
        folder_.write(state_);
    }

private:
    void run_study() {
        const auto file = study::parse_study_file(order_.study_text, folder_.order_path());
        auto plan =
            study::make_plan(file, progress_,
                             order_.takes_new_defaults ? study::LockedSettings()
                                                       : study::locked_settings_of(file.name, workspace_.path()));
        if (rows_hash_of(plan) != order_.rows_hash) {
            throw InputError("the study's data gives other rows than on your machine. If no file changed while it was "
                             "sent, install the same Eigenscope on both");
        }
        plan.redo = order_.redo;
        plan.takes_new_defaults = order_.takes_new_defaults;
        plan.file = order_.study_file;
        const auto launcher = launcher_for(plan.study);
        launcher->assess(plan, workspace_.path(), false, progress_.on_note, progress_);
        // Slurm's follow-up jobs continue a study, so nothing stays on a login node.
        trains_here_ = !launcher->is_remote();
        launcher->run_study(plan, workspace_.path(), trains_here_, progress_);
    }

    void run_queued() {
        auto assignments = assignments_of(workspace_, order_.ids);
        // Slurm jobs are submitted first, so that they do not wait for this machine's runs.
        std::ranges::stable_partition(assignments, [](const auto& part) { return part.launcher->is_remote(); });
        for (const auto& [launcher, ids] : assignments) {
            trains_here_ = !launcher->is_remote();
            launcher->run_queued(workspace_, ids, trains_here_, progress_);
        }
    }

    void note(std::string_view text) {
        if (!state_.under_way) {
            state_.notes.emplace_back(text);
            folder_.write(state_);
        }
    }

    void advance(std::string_view activity, std::uint64_t done, std::uint64_t total) {
        const auto now = std::chrono::steady_clock::now();
        if (trains_here_) {
            // A local launcher first reports when its checks have passed and its runs are in the workspace.
            get_under_way();
        } else if (now - written_at_ > std::chrono::seconds(1)) {
            written_at_ = now;
            state_.activity = activity;
            state_.done = done;
            state_.total = total;
            folder_.write(state_);
        }
    }

    /// Only now do earlier queues of the study give way, so that a launch with a mistake in it ends nothing.
    void get_under_way() {
        if (std::exchange(state_.under_way, true)) {
            return;
        }
        folder_.write(state_);
        for (const auto& queue : live_queues_of(workspace_, order_.study_name)) {
            if (order_.ids.empty() && queue.path < folder_.path) {
                write_file(queue.relief_path(), "");
            }
        }
    }

    QueueFolder folder_;
    StartRequest order_;
    store::Workspace workspace_;
    QueueState state_;
    Progress progress_;
    bool trains_here_ = false;
    std::chrono::steady_clock::time_point written_at_;
};

} // namespace

Failure failure_of(const std::exception& error) {
    return {error.what(), dynamic_cast<const InputError*>(&error) != nullptr};
}

std::string start_queue(const store::Workspace& workspace, const StartRequest& order) {
    for (const auto& queue : queues_of(workspace)) {
        if (!queue.is_alive() &&
            fs::file_time_type::clock::now() - fs::last_write_time(queue.path) > ended_queue_lifetime) {
            fs::remove_all(queue.path);
        }
    }
    const auto now = std::chrono::system_clock::now().time_since_epoch();
    auto name = std::to_string(std::chrono::duration_cast<std::chrono::microseconds>(now).count());
    const QueueFolder queue{workspace.path() / queues_folder / name};
    // The queue inherits the lock, and so is alive from before anyone can ask.
    const auto lock = store::FileLock::try_acquire(queue.lock_path());
    if (!lock) {
        throw std::runtime_error("another launch began at the same moment; try again");
    }
    queue.write({.activity = "Starting"});
    write_file(queue.order_path(), message_text(order));
    const Process started({.program = sibling_program("eigenscope"),
                           .arguments = {"remote", "--queue", queue.path},
                           .log = queue.log_path(),
                           .inherited = lock.descriptor(),
                           .detached = true});
    return name;
}

void work_as_queue(const fs::path& folder, const std::stop_token& stop) {
    ::fcntl(STDERR_FILENO + 1, F_SETFD, FD_CLOEXEC);
    const std::jthread watch([relief = QueueFolder{folder}.relief_path()](const std::stop_token& ended) {
        for (std::error_code unreadable; !ended.stop_requested();) {
            if (fs::exists(relief, unreadable)) {
                // Exit without unwinding, which would interrupt the engines. They outlive their queue, and keep their
                // slots.
                std::_Exit(0);
            }
            std::this_thread::sleep_for(std::chrono::milliseconds(200));
        }
    });
    QueueWorker(folder, stop).run();
}

bool settle_jobs_if_due(const store::Workspace& workspace, const Progress& progress) {
    const auto stamp = workspace.path() / queues_folder / "settled";
    std::error_code never;
    const auto settled_at = fs::last_write_time(stamp, never);
    if (!store::SlurmFolder(workspace).has_batches() ||
        (!never && fs::file_time_type::clock::now() - settled_at < settling_interval)) {
        return false;
    }
    write_file(stamp, "");
    slurm::settle_jobs(workspace, progress);
    return true;
}

HostStatus status_of_queue(const store::Workspace& workspace, const std::string& name, const Progress& progress) {
    const QueueFolder queue{workspace.path() / queues_folder / name};
    const auto order = queue.order();
    const bool of_study = order.ids.empty();
    // This is read before the state and the runs, so that a queue that has ended has already written its last changes.
    const bool alive = queue.is_alive();
    HostStatus status{.busy = alive || (of_study && !live_queues_of(workspace, order.study_name).empty())};
    status.queue = queue.state();
    if (!status.queue.under_way) {
        if (fs::exists(queue.relief_path())) {
            status.queue.under_way = true;
        } else if (!alive && status.queue.failure.text.empty()) {
            status.queue.failure = {"the queue was killed before any run began. " +
                                    last_line(read_file(queue.log_path()))};
        }
    }
    const bool settled = settle_jobs_if_due(workspace, progress);
    status.ids = runs_of(workspace, order);
    if (status.busy) {
        return status;
    }

    auto studies = slurm::by_submitted_study(workspace, status.ids);
    studies.erase("");
    if (!studies.empty() && !settled && any_active(read_runs(workspace, status.ids), false)) {
        status.busy = true;
        return status;
    }
    // Between two stages every run has finished, and only a follow-up job tells that more is to come.
    const bool has_jobs = std::ranges::any_of(studies, [&](const auto& study) {
        return slurm::has_jobs(workspace, of_study ? order.study_name : "", study.second, progress);
    });
    status.ids = runs_of(workspace, order);
    const auto runs = read_runs(workspace, status.ids);
    const auto any_is = [&](store::Status wanted) {
        return std::ranges::count(runs, wanted, &store::RunRecord::status) > 0;
    };
    // `resume` has queues that belong to no study.
    status.busy = has_jobs || any_is(store::Status::running) || (of_study && any_is(store::Status::paused)) ||
                  (any_is(store::Status::queued) && !live_queues_of(workspace, "").empty());
    status.abandoned = !status.busy && any_is(store::Status::queued);
    if (!status.busy) {
        record_interruptions(workspace, runs);
    }
    return status;
}

} // namespace eigenscope::launch::ssh
