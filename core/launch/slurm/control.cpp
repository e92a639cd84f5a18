#include "core/launch/slurm/control.hpp"

#include "core/base/strings.hpp"
#include "core/launch/reporter.hpp"
#include "core/launch/slurm/reasons.hpp"
#include "core/store/control.hpp"
#include "core/store/mirror.hpp"

#include <unistd.h>

#include <algorithm>
#include <set>

namespace eigenscope::launch::slurm {
namespace {

bool can_reach_jobs(const store::Workspace& workspace) {
    const store::SlurmFolder folder(workspace);
    return folder.has_batches() && is_installed() && ::access(folder.lock_path().c_str(), W_OK) == 0;
}

Ledger open_ledger(const store::Workspace& workspace, const Progress& progress) {
    return {workspace, describe_cluster(progress.stop), progress};
}

void report_obstacles(const Ledger& ledger, const Progress& progress) {
    std::set<std::string> obstacles;
    for (const auto& [run, job] : ledger.jobs()) {
        obstacles.insert(why_never(job));
    }
    for (const auto& job : ledger.follow_ups()) {
        obstacles.insert(asks_too_little(job)
                             ? fmt::format("Slurm will never start job {} ({}), which was to carry the study "
                                           "'{}' on; run the study again to go on",
                                           job.array, job.reason, job.study)
                             : why_never(job));
    }
    obstacles.erase("");
    std::ranges::for_each(obstacles, [&](const std::string& obstacle) { progress.note(obstacle); });
}

std::vector<std::string> run_ids_of(const store::StudyRecord& study) {
    std::vector<std::string> ids(study.runs.size());
    std::ranges::transform(study.runs, ids.begin(), &store::StudyRun::id);
    return ids;
}

void cancel_halted(const store::Workspace& workspace, const std::vector<std::string>& asked, const Progress& progress) {
    auto ledger = open_ledger(workspace, progress);
    std::vector<std::string> ids;
    std::ranges::copy_if(asked, std::back_inserter(ids), [&](const std::string& id) {
        const auto status = workspace.read_run(id).status;
        return status == store::Status::paused || status == store::Status::stopped;
    });
    // Follow-up jobs are cancelled first, or they would start when the arrays that they wait for are cancelled.
    for (const auto& study : workspace.read_studies()) {
        const auto runs = run_ids_of(study);
        const bool has_halted_run = std::ranges::find_first_of(runs, ids) != runs.end();
        // Between two stages every run has finished, and only the follow-up is there to halt.
        const bool is_meant = has_halted_run || std::ranges::all_of(runs, [&](const std::string& id) {
                                  return std::ranges::count(asked, id) > 0;
                              });
        if (is_meant && !any_active(read_runs(workspace, runs), false) && ledger.cancel_follow_ups(study.name) > 0 &&
            !has_halted_run) {
            progress.note(fmt::format("Cancelled the job that was to carry '{}' on; `eigenscope run` goes on with it",
                                      study.name));
        }
    }
    if (const auto count = ledger.cancel(ids); count > 0) {
        progress.note("Cancelled " + counted(count, "Slurm job"));
    }
}

} // namespace

void settle_jobs(const store::Workspace& workspace, const Progress& progress) {
    try {
        // A process that holds the lock is already settling the jobs.
        if (can_reach_jobs(workspace) && !store::FileLock::is_held(store::SlurmFolder(workspace).lock_path())) {
            report_obstacles(open_ledger(workspace, progress), progress);
        }
    } catch (const Cancelled&) {
        throw;
    } catch (const std::exception& error) {
        progress.note(fmt::format("The status of the runs on Slurm may be out of date: {}", error.what()));
    }
}

std::vector<std::string> halt_runs(const store::Workspace& workspace, const std::vector<std::string>& ids,
                                   store::Status target, const Progress& progress) {
    store::refuse_mirror(workspace.path());
    auto halted = store::halt_runs(workspace, ids, target, progress);
    constexpr std::string_view consequence = "jobs that are still in its queue will end as soon as they start";
    try {
        if (can_reach_jobs(workspace)) {
            cancel_halted(workspace, ids, progress);
        } else if (store::SlurmFolder(workspace).has_batches() && !halted.empty()) {
            progress.note(fmt::format("Slurm cannot be reached from here; {}", consequence));
        }
    } catch (const Unreachable& error) {
        progress.note(fmt::format("Slurm does not answer ({}); {}", error.what(), consequence));
    }
    return halted;
}

std::map<std::string, std::vector<std::string>> by_submitted_study(const store::Workspace& workspace,
                                                                   const std::vector<std::string>& ids) {
    std::map<std::string, std::string> homes;
    // A run that has dropped out of its study must not train on a login node either.
    std::string home_of_strays;
    for (const auto& study : workspace.read_studies()) {
        const bool submitted = store::SlurmFolder(workspace).read_submission(study.name).has_value();
        for (const auto& run : study.runs) {
            homes[run.id] = submitted ? study.name : homes[run.id];
        }
        home_of_strays = submitted ? study.name : home_of_strays;
    }
    std::map<std::string, std::vector<std::string>> groups;
    for (const auto& id : ids) {
        groups[homes.contains(id) ? homes.at(id) : home_of_strays].push_back(id);
    }
    return groups;
}

bool has_jobs(const store::Workspace& workspace, const std::string& study, const std::vector<std::string>& ids,
              const Progress& progress) {
    if (!can_reach_jobs(workspace)) {
        return false;
    }
    try {
        const auto ledger = open_ledger(workspace, progress);
        return std::ranges::any_of(ids, [&](const std::string& id) { return ledger.jobs().contains(id); }) ||
               std::ranges::any_of(ledger.follow_ups(),
                                   [&](const Job& job) { return job.study == study && why_never(job).empty(); });
    } catch (const Unreachable&) {
        return true;
    }
}

void withdraw_study(const store::Workspace& workspace, const std::string& study, const Progress& progress) {
    const store::SlurmFolder folder(workspace);
    if (!folder.read_submission(study)) {
        return;
    }
    if (can_reach_jobs(workspace)) {
        auto ledger = open_ledger(workspace, progress);
        if (const auto jobs = ledger.jobs_of(study); !jobs.empty()) {
            throw InputError("the study has {} on Slurm; follow it with --on slurm, or `eigenscope stop` it before "
                             "running it here",
                             counted(jobs.size(), "job"));
        }
        ledger.cancel_follow_ups(study);
    }
    folder.remove_submission(study);
}

} // namespace eigenscope::launch::slurm
