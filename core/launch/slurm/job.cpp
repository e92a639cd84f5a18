#include "core/launch/slurm/job.hpp"

#include "core/base/strings.hpp"
#include "core/launch/local/engine_reports.hpp"
#include "core/launch/slurm/ending.hpp"
#include "core/launch/slurm/launch.hpp"
#include "core/launch/slurm/ledger.hpp"

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <thread>

namespace eigenscope::launch::slurm {
namespace {

using store::RunRecord;
using store::Status;

constexpr auto signal_poll_interval = std::chrono::milliseconds(50);

std::atomic<bool> warned = false;
std::atomic<bool> terminated = false;

void listen_for_signals() {
    struct sigaction action{};
    action.sa_handler = [](int signal) { (signal == SIGUSR1 ? warned : terminated) = true; };
    action.sa_flags = SA_RESTART;
    ::sigaction(SIGUSR1, &action, nullptr);
    ::sigaction(SIGTERM, &action, nullptr);
}

std::string variable(const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
}

/// One task of an array, and its run.
class Task {
public:
    Task(const store::Workspace& workspace, const store::Batch& batch, std::size_t index, const Progress& progress)
        : workspace_(workspace), id_(batch.runs.at(index)), wants_gpu_(batch.wants_gpu),
          job_(Job{.array = variable("SLURM_ARRAY_JOB_ID"), .index = index}.task()),
          log_(store::SlurmFolder(workspace).log_path(batch.name, index)), progress_(progress) {}

    /// Returns false if Slurm has ended or requeued the job.
    bool run() {
        if (!claim()) {
            return true;
        }
        train();
        const auto run = workspace_.read_run(id_);
        if (run.status == Status::error || (run.status == Status::interrupted && !warned && !terminated)) {
            throw std::runtime_error(run.error.empty() ? "the engine was interrupted" : run.error);
        }
        if (run.status != Status::interrupted) {
            return true;
        }
        // Slurm says in the log why it ends a job, just before it does.
        const auto ending = terminated ? ending_of("", log_) : Ending{EndReason::timed_out};
        if (ending.reason != EndReason::unknown) {
            amend([&](RunRecord& cut_short) { apply_ending(cut_short, job_, ending, run.step); });
        }
        if (const auto left = workspace_.read_run(id_);
            left.status == Status::error || ending.reason == EndReason::unknown) {
            throw std::runtime_error(left.error.empty() ? "the job was sent SIGTERM" : left.error);
        }
        return !terminated && !requeue();
    }

private:
    void amend(const std::function<void(RunRecord&)>& change) const {
        // Other processes hold a waiting run's lock only for a moment.
        while (!amend_waiting_run(workspace_, id_, change) && workspace_.read_run(id_).status != Status::running) {
            std::this_thread::sleep_for(signal_poll_interval);
        }
    }

    /// Returns whether the run should be trained now. That includes a run that was cut short in an earlier start of
    /// this job.
    bool claim() const {
        const auto helper = workspace_.read_run(id_).configuration.task.bias_run;
        if (!helper.empty() && workspace_.read_run(helper).status != Status::finished) {
            progress_.note(fmt::format("The run {} must wait for the bias-only run {}", id_, helper));
            return false;
        }
        if (wants_gpu_ && inspect_with_engine(engine_program(), {}).cards.empty()) {
            throw std::runtime_error("the job was given a GPU that the engine cannot use; install Eigenscope with "
                                     "LibTorch's CUDA build, or ask for no GPU");
        }
        amend([&](RunRecord& run) {
            run.requeue();
            run.provenance["slurm_job"] = job_;
            run.provenance["slurm_restarts"] =
                std::to_string(parse_integer(variable("SLURM_RESTART_COUNT")).value_or(0));
        });
        const auto status = workspace_.read_run(id_).status;
        progress_.note(status == Status::queued
                           ? "Training the run " + id_
                           : fmt::format("The run {} is {}, so it is not trained", id_, store::status_name(status)));
        return status == Status::queued;
    }

    void train() const {
        const auto folder = workspace_.run(id_);
        Command command{.program = engine_program(), .arguments = {"train", folder.path()}, .log = folder.log_path()};
        // Not every cluster keeps a job to the cores that it was given.
        for (const char* name : {"SLURM_CPUS_ON_NODE", "SLURM_CPUS_PER_TASK"}) {
            if (const auto cores = variable(name); !cores.empty()) {
                command.environment = {{"OMP_NUM_THREADS", cores}, {"MKL_NUM_THREADS", cores}};
            }
        }
        const Process engine(command);
        auto exit = engine.poll();
        for (bool told = false; !exit; exit = engine.poll()) {
            if ((warned || terminated) && !std::exchange(told, true)) {
                progress_.note(terminated ? "Slurm ends the job; checkpointing"
                                          : "The time limit is near; checkpointing");
                engine.send(SIGTERM);
            }
            std::this_thread::sleep_for(signal_poll_interval);
        }
        if (exit->status != 0) {
            record_crash(workspace_, id_, *exit);
        }
    }

    bool requeue() const {
        try {
            progress_.note(job_requeued);
            requeue_job(job_);
            return true;
        } catch (const std::exception& error) {
            progress_.note(fmt::format("The run will be submitted afresh instead, as {}", error.what()));
            return false;
        }
    }

    store::Workspace workspace_;
    std::string id_;
    bool wants_gpu_;
    std::string job_;
    std::filesystem::path log_;
    const Progress& progress_;
};

} // namespace

void run_job(const store::Workspace& workspace, const std::string& name, const Progress& progress) {
    progress.note(fmt::format("{} on {}", job_began, store::host_name()));
    // A batch or a run that is no longer listed was stopped from a machine that could not cancel it.
    const auto batch = store::SlurmFolder(workspace).read_batch(name);
    if (batch && batch->is_follow_up()) {
        carry_on(workspace, batch->study, progress);
    } else if (batch) {
        const auto index = parse_integer(variable("SLURM_ARRAY_TASK_ID"));
        if (!index || *index < 0 || *index >= std::ssize(batch->runs)) {
            throw InputError("SLURM_ARRAY_TASK_ID is no index of {}; only Slurm starts this command", name);
        }
        listen_for_signals();
        if (!batch->runs[*index].empty() && !Task(workspace, *batch, *index, progress).run()) {
            return;
        }
    }
    progress.note(job_done);
}

} // namespace eigenscope::launch::slurm
