#include "core/launch/slurm/launch.hpp"

#include "core/base/strings.hpp"
#include "core/hub/sha256.hpp"
#include "core/launch/local/queue.hpp"
#include "core/launch/slurm/control.hpp"
#include "core/launch/slurm/reasons.hpp"
#include "core/launch/slurm/submitter.hpp"
#include "core/launch/waiting.hpp"
#include "core/store/control.hpp"
#include "core/study/schedule/reconciler.hpp"

#include <algorithm>
#include <thread>

namespace eigenscope::launch::slurm {
namespace {

using Clock = std::chrono::steady_clock;
using CurrentRuns = std::function<std::vector<store::RunRecord>()>;

constexpr Clock::duration shortest_look_interval = std::chrono::milliseconds(500);
constexpr Clock::duration longest_workspace_interval = std::chrono::seconds(3);
/// A cluster's controller serves everyone, and asks not to be polled much.
constexpr Clock::duration longest_slurm_interval = std::chrono::seconds(30);
constexpr auto follow_up_patience = std::chrono::minutes(30);

std::string fingerprint_of(const study::Plan& plan) {
    std::string content;
    for (const auto& sweep : plan.sweeps) {
        for (const auto& trial : sweep.trials) {
            content += plan.run(sweep, trial, 0).id;
        }
    }
    for (const auto& [file, rows] : plan.rows.files()) {
        content += file;
    }
    return hub::sha256(content);
}

study::StudyFile study_of(const store::Workspace& workspace, const store::Submission& submission) {
    return study::parse_study_file(submission.source,
                                   workspace.path() / "slurm" / store::file_name_for(submission.study));
}

/// Submits a study's runs as they become due, and tells the user how they fare.
class Follower {
public:
    Follower(const store::Workspace& workspace, const study::StudyFile& study, CurrentRuns current,
             const Progress& progress)
        : workspace_(workspace), study_(study.name), current_(std::move(current)), progress_(progress),
          cluster_(describe_cluster(progress.stop)), submitter_(workspace, study, progress), reporter_(progress) {}

    std::optional<Outcome> run(bool wait) {
        if (wait) {
            return follow();
        }
        consult();
        // A second look finds the jobs that Slurm accepted but can never start.
        consult();
        return std::nullopt;
    }

    /// One look at Slurm's queue, and the submissions that follow from it.
    void consult() {
        // Slurm is asked before the runs are read, so that the results of every job that has ended are seen.
        Ledger ledger(workspace_, cluster_, progress_);
        runs_ = current_();
        reporter_.update(runs_, waiting_);
        cancel_needless_jobs(ledger);
        try {
            if (submitter_.submit(ledger, runs_) > 0) {
                submitted_at_ = Clock::now();
            }
        } catch (const InputError& refusal) {
            give_up(ledger, refusal.what());
        } catch (const Unreachable& error) {
            // Only a failure at the first look abandons the runs. After a later one, the next look tries again.
            if (consulted_at_ == Clock::time_point()) {
                abandon_unsubmitted(ledger, error.what());
            }
            throw;
        }
        review_jobs(ledger);
        consulted_at_ = Clock::now();
    }

    /// In a follow-up job, runs that sbatch refuses stay queued for a command that may be waiting on the login node.
    void act_as_job() { is_job_ = true; }

private:
    Outcome follow() {
        const auto attendance = store::FileLock::try_acquire(store::SlurmFolder(workspace_).attendance_path(study_));
        consult();
        while (has_jobs_ || any_active(runs_, true)) {
            // Polls are frequent after a submission, when mistakes show, and become rarer as the jobs go on.
            const auto interval = std::max((Clock::now() - submitted_at_) / 8, shortest_look_interval);
            wait_out(std::min(interval, longest_workspace_interval), progress_.stop);
            throw_if_cancelled(progress_.stop);
            runs_ = current_();
            reporter_.update(runs_, waiting_);
            if (!any_active(runs_, true) ||
                Clock::now() - consulted_at_ >= std::min(interval, longest_slurm_interval)) {
                consult_patiently();
            }
        }
        Ledger(workspace_, cluster_, progress_).cancel_follow_ups(study_);
        return outcome_of(runs_);
    }

    void consult_patiently() {
        try {
            consult();
            silent_ = false;
        } catch (const Unreachable& error) {
            consulted_at_ = Clock::now();
            if (!std::exchange(silent_, true)) {
                progress_.note(fmt::format("Slurm does not answer, and will be asked again; {}", error.what()));
            }
        }
    }

    /// Cancels the pending jobs of runs that no longer need one, such as runs stopped from a machine without Slurm.
    void cancel_needless_jobs(Ledger& ledger) const {
        std::vector<std::string> ids;
        for (const auto& run : runs_) {
            const auto job = ledger.jobs().find(run.id);
            const auto is_at_rest = [](store::Status status) {
                return !store::can_pause(status) && status != store::Status::interrupted;
            };
            if (job != ledger.jobs().end() && job->second.state == "PENDING" && is_at_rest(run.status) &&
                is_at_rest(workspace_.read_run(run.id).status)) {
                ids.push_back(run.id);
            }
        }
        ledger.cancel(ids);
    }

    /// Returns how many queued runs have no job.
    std::size_t abandon_unsubmitted(const Ledger& ledger, const std::string& cause) const {
        std::size_t left_out = 0;
        for (const auto& run : runs_) {
            if (run.status == store::Status::queued && !ledger.jobs().contains(run.id)) {
                ++left_out;
                if (!is_job_) {
                    abandon_run(workspace_, run.id, store::Status::interrupted, cause);
                }
            }
        }
        return left_out;
    }

    [[noreturn]] void give_up(const Ledger& ledger, const std::string& refusal) const {
        const auto left_out = abandon_unsubmitted(ledger, refusal);
        const auto taken = ledger.jobs_of(study_).size();
        const bool at_limit = ascii_lower(refusal).find("submit") != std::string::npos;
        throw InputError("{}. Not submitted: {}{}. {}", refusal, counted(left_out, "run"),
                         taken > 0 ? fmt::format("; still in Slurm's queue: {}", taken) : "",
                         at_limit ? "If the cluster limits your jobs, give that limit as max_submitted under [slurm]"
                                  : "Mend the [slurm] settings, and run the study again");
    }

    void review_jobs(const Ledger& ledger) {
        static const std::set<std::string> usual_reasons = {"None",       "Resources", "Priority",
                                                            "Dependency", "BeginTime", "JobArrayTaskLimit"};
        has_jobs_ = false;
        std::size_t pending = 0;
        for (const auto& run : runs_) {
            const auto entry = ledger.jobs().find(run.id);
            if (entry == ledger.jobs().end()) {
                continue;
            }
            has_jobs_ = true;
            const auto& job = entry->second;
            if (const auto obstacle = why_never(job); !obstacle.empty() && !is_job_) {
                throw InputError("{}", obstacle);
            }
            pending += job.state == "PENDING" ? 1 : 0;
            if (job.state == "PENDING" && !usual_reasons.contains(job.reason) && noted_.insert(job.reason).second) {
                progress_.note(fmt::format("Slurm holds job {} back: {}", job.task(), job.reason));
            }
        }
        for (const auto& job : ledger.follow_ups()) {
            if (const auto obstacle = why_never(job);
                job.study == study_ && !obstacle.empty() && noted_.insert(obstacle).second) {
                progress_.note(obstacle +
                               ". That job only carries the study on, which a waiting `eigenscope run` does too");
            }
        }
        waiting_ =
            pending > 0 ? fmt::format("Waiting for Slurm: {} pending", counted(pending, "job")) : "Waiting for Slurm";
    }

    store::Workspace workspace_;
    std::string study_;
    CurrentRuns current_;
    const Progress& progress_;
    Cluster cluster_;
    Submitter submitter_;
    Reporter reporter_;
    std::vector<store::RunRecord> runs_;
    std::string waiting_ = "Submitting";
    std::set<std::string> noted_;
    Clock::time_point submitted_at_ = Clock::now();
    Clock::time_point consulted_at_;
    bool has_jobs_ = false;
    bool silent_ = false;
    bool is_job_ = false;
};

class SlurmLauncher : public Launcher {
public:
    explicit SlurmLauncher(std::string study) : study_(std::move(study)) {}

    std::optional<Outcome> run_study(const study::Plan& plan, const std::filesystem::path& workspace_folder, bool wait,
                                     const Progress& progress) const override {
        // This comes first, so that a machine without Slurm says so before a model is loaded or a workspace is made.
        describe_cluster(progress.stop);
        check_outstanding_work(plan, workspace_folder, progress);
        if (plan.study.slurm.gpus.empty()) {
            progress.note("The jobs ask for no GPU; for one, add --gpus 1, or gpus = 1 under [slurm]");
        }
        const auto workspace = store::Workspace::create(workspace_folder);
        store::SlurmFolder(workspace).write_submission(
            {plan.study.name, study::study_file_text(plan.study), fingerprint_of(plan)});
        study::Reconciler reconciler(plan, workspace);
        return Follower(workspace, plan.study, [&] { return reconciler.update(); }, progress).run(wait);
    }

    std::optional<Outcome> run_queued(const store::Workspace& workspace, const std::vector<std::string>& ids, bool wait,
                                      const Progress& progress) const override {
        const auto submitted = study_of(workspace, store::SlurmFolder(workspace).read_submission(study_).value());
        return Follower(workspace, submitted, [&] { return read_runs(workspace, ids); }, progress).run(wait);
    }

    /// Checks that Slurm answers before any run is queued, and settles old jobs so that their ends are not applied to
    /// the resumed runs.
    void prepare_resume(const store::Workspace& workspace, const Progress& progress) const override {
        describe_cluster(progress.stop);
        settle_jobs(workspace, progress);
    }

    bool is_remote() const override { return true; }

    std::string interruption_text() const override {
        return "no longer waiting, but the submitted jobs go on; the same command follows them again, and "
               "`eigenscope stop` cancels them";
    }

private:
    std::string study_;
};

} // namespace

std::unique_ptr<Launcher> make_launcher(std::string study) {
    return std::make_unique<SlurmLauncher>(std::move(study));
}

void carry_on(const store::Workspace& workspace, const std::string& study, const Progress& progress) {
    const auto submission = store::SlurmFolder(workspace).read_submission(study);
    if (!submission) {
        return;
    }
    auto plan = study::make_plan(study_of(workspace, *submission), progress,
                                 study::locked_settings_of(study, workspace.path()));
    study::fetch_weights(plan, progress);
    if (fingerprint_of(plan) != submission->fingerprint) {
        throw InputError("the study's data, its model or Eigenscope's methods have changed since it was submitted");
    }
    study::Reconciler reconciler(plan, workspace, study::Reconciler::Halted::left_alone);
    // The study stalls unless this job reaches Slurm, so it keeps trying.
    for (const auto deadline = Clock::now() + follow_up_patience;;) {
        try {
            Follower follower(workspace, plan.study, [&] { return reconciler.update(); }, progress);
            follower.act_as_job();
            follower.consult();
            return;
        } catch (const Unreachable& error) {
            if (Clock::now() > deadline) {
                throw;
            }
            progress.note(fmt::format("Slurm does not answer, and will be asked again; {}", error.what()));
            std::this_thread::sleep_for(longest_workspace_interval);
        }
    }
}

} // namespace eigenscope::launch::slurm
