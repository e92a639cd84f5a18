#include "core/launch/slurm/ledger.hpp"

#include "core/base/process.hpp"
#include "core/base/strings.hpp"
#include "core/launch/slurm/ending.hpp"

#include <algorithm>
#include <random>
#include <thread>

namespace eigenscope::launch::slurm {
namespace {

using store::Status;

/// This fixed script is the only text that a shell reads. Variables come as arguments, since a site may set
/// SBATCH_EXPORT=NONE, and the command follows "--". SIGUSR1 is ignored so that it cannot end the job before the
/// command handles it.
constexpr std::string_view job_script = R"(#!/bin/sh
trap '' USR1
while [ "$1" != -- ]; do
    export "$1"
    shift
done
shift
exec "$@"
)";

store::FileLock await_lock(const std::filesystem::path& path, const std::stop_token& stop) {
    while (true) {
        if (auto lock = store::FileLock::try_acquire(path)) {
            return lock;
        }
        throw_if_cancelled(stop);
        std::this_thread::sleep_for(std::chrono::milliseconds(100));
    }
}

/// Escapes a path for sbatch's --output, which reads % as the start of a pattern.
std::string literal_pattern(const std::string& path) {
    if (path.find('\\') != std::string::npos) {
        throw InputError("Slurm cannot write logs to {}, as it has a backslash; choose another workspace", path);
    }
    return join(split(path, '%'), "%%");
}

const Listing* find_listing(const std::vector<Listing>& listings, std::size_t index) {
    auto found = std::ranges::find(listings, std::optional(index), &Listing::index);
    if (found == listings.end()) {
        found = std::ranges::find(listings, std::optional<std::size_t>(), &Listing::index);
    }
    return found == listings.end() ? nullptr : &*found;
}

/// Returns the ending of a job that is no longer in the queue.
Ending final_ending(const store::Batch& batch, const Listing* listing, const std::filesystem::path& log) {
    // Slurm lists some of the jobs that it refused as failed.
    if (batch.job.empty() && !std::filesystem::exists(log)) {
        return {EndReason::done, "was never submitted"};
    }
    auto ending = ending_of(listing != nullptr ? listing->state : "", log);
    return ending.reason == EndReason::requeued ? Ending{EndReason::cancelled, "left the queue after it was requeued"}
                                                : ending;
}

} // namespace

bool amend_waiting_run(const store::Workspace& workspace, const std::string& id,
                       const std::function<void(store::RunRecord&)>& amend) {
    const auto waits = [](Status status) { return status == Status::queued || status == Status::interrupted; };
    if (const auto status = workspace.read_run(id).status; !waits(status) && status != Status::running) {
        return true;
    }
    const auto folder = workspace.run(id);
    const auto lock = folder.try_lock();
    if (!lock) {
        return false;
    }
    if (auto run = folder.read(lock); waits(run.status)) {
        amend(run);
        folder.write(run);
    }
    return true;
}

void abandon_run(const store::Workspace& workspace, const std::string& id, Status status, const std::string& cause) {
    amend_waiting_run(workspace, id, [&](store::RunRecord& run) {
        if (run.status == Status::queued) {
            run.status = status;
            run.error = cause;
        }
    });
}

Ledger::Ledger(store::Workspace workspace, Cluster cluster, const Progress& progress)
    : workspace_(std::move(workspace)), folder_(workspace_), cluster_(std::move(cluster)),
      lock_(await_lock(folder_.lock_path(), progress.stop)) {
    auto batches = folder_.read_batches();
    std::erase_if(batches, [this](const store::Batch& batch) { return batch.cluster != cluster_.name; });
    std::vector<std::string> names(batches.size());
    std::ranges::transform(batches, names.begin(), &store::Batch::name);
    std::map<std::string, std::vector<Listing>> listings;
    for (const auto& listing : list_jobs(names, progress.stop)) {
        listings[listing.name].push_back(listing);
    }
    // Arrays are settled first, since what the end of a follow-up means depends on the jobs that are left.
    std::ranges::stable_sort(batches, {}, &store::Batch::is_follow_up);
    for (const auto& batch : batches) {
        batch.is_follow_up() ? settle_follow_up(batch, listings[batch.name], progress)
                             : settle_array(batch, listings[batch.name]);
    }
}

void Ledger::settle_array(store::Batch batch, const std::vector<Listing>& listings) {
    const auto before = batch.runs;
    for (std::size_t index = 0; index < batch.runs.size(); ++index) {
        auto& id = batch.runs[index];
        if (id.empty()) {
            continue;
        }
        const auto* listing = find_listing(listings, index);
        if (listing != nullptr && !listing->has_ended()) {
            jobs_[id] = {batch.name,     batch.study,     listing->job,      index,
                         listing->state, listing->reason, listing->partition};
            // Slurm requeued the job, which was killed before it could record that. Only a job that has begun has a
            // log.
            if (listing->state == "PENDING" && std::filesystem::exists(folder_.log_path(batch.name, index)) &&
                workspace_.read_run(id).status == Status::interrupted) {
                amend_waiting_run(workspace_, id, [&](store::RunRecord& run) {
                    apply_ending(run, jobs_[id].task(), {EndReason::requeued}, run.step);
                });
            }
        } else if (settle_run(batch, index, listing)) {
            id.clear();
        } else {
            jobs_[id] = {batch.name, batch.study, batch.job, index};
        }
    }
    if (batch.runs != before) {
        keep(batch);
    }
}

bool Ledger::settle_run(const store::Batch& batch, std::size_t index, const Listing* listing) {
    // For a run that was killed, only the heartbeat says how far it got.
    const int reached = workspace_.read_run(batch.runs[index]).step;
    return amend_waiting_run(workspace_, batch.runs[index], [&](store::RunRecord& run) {
        const Job job{.array = listing != nullptr ? listing->job : batch.job, .index = index};
        apply_ending(run, job.task(), final_ending(batch, listing, folder_.log_path(batch.name, index)), reached);
    });
}

void Ledger::settle_follow_up(const store::Batch& batch, const std::vector<Listing>& listings,
                              const Progress& progress) {
    const auto* listing = find_listing(listings, 0);
    if (listing != nullptr && !listing->has_ended()) {
        follow_ups_.push_back(
            {batch.name, batch.study, listing->job, 0, listing->state, listing->reason, listing->partition});
        return;
    }
    const auto ending = final_ending(batch, listing, folder_.log_path(batch.name, 0));
    const bool cancelled = ending.reason == EndReason::cancelled;
    // A command that waits for the study does the follow-up's work itself.
    const bool attended = store::FileLock::is_held(folder_.attendance_path(batch.study));
    if (ending.reason != EndReason::done && (!attended || (cancelled && jobs_of(batch.study).empty()))) {
        const auto cause = fmt::format("the Slurm job {} that was to carry the study '{}' on {}", batch.job,
                                       batch.study, ending.words);
        progress.note(cause + "; run the study again to go on");
        for (const auto& run : workspace_.read_study(batch.study).value_or(store::StudyRecord()).runs) {
            if (!jobs_.contains(run.id)) {
                abandon_run(workspace_, run.id, cancelled ? Status::stopped : Status::interrupted, cause);
            }
        }
    }
    folder_.remove_batch(batch.name);
}

void Ledger::keep(const store::Batch& batch) const {
    std::ranges::all_of(batch.runs, &std::string::empty) ? folder_.remove_batch(batch.name)
                                                         : folder_.write_batch(batch);
}

std::vector<Job> Ledger::jobs_of(const std::string& study) const {
    std::vector<Job> own;
    for (const auto& [run, job] : jobs_) {
        if (job.study == study) {
            own.push_back(job);
        }
    }
    return own;
}

std::string Ledger::submit(store::Batch batch, std::vector<std::string> arguments) {
    constexpr std::size_t shown_letters = 24;
    const auto logs = literal_pattern(folder_.logs_path());
    batch.cluster = cluster_.name;
    batch.name = fmt::format("{}-{}{:08x}", store::file_name_for(batch.study).substr(0, shown_letters),
                             batch.is_follow_up() ? "next-" : "", std::random_device()());
    // The name is then a valid file name, and has no special meaning in sbatch's patterns or a program's options.
    std::ranges::replace(batch.name, '_', '-');
    batch.name.erase(0, batch.name.find_first_not_of('-'));
    folder_.write_batch(batch);
    write_file(folder_.script_path(), job_script);
    std::filesystem::create_directories(folder_.logs_path());
    arguments.insert(arguments.end(),
                     {"--job-name=" + batch.name, "--nodes=1", "--ntasks=1", "--requeue", "--open-mode=append",
                      fmt::format("--output={}/{}-{}.log", logs, batch.name, batch.is_follow_up() ? "0" : "%a"),
                      folder_.script_path()});
    std::ranges::copy(job_environment(), std::back_inserter(arguments));
    arguments.insert(arguments.end(), {"--", sibling_program("eigenscope"), "job", workspace_.path(), batch.name});
    // After a failure the batch's file stays, as an sbatch that timed out may have submitted it all the same.
    batch.job = submit_job(arguments, lock_.descriptor());
    folder_.write_batch(batch);

    Job job{batch.name, batch.study, batch.job, 0, "PENDING", "None"};
    if (batch.is_follow_up()) {
        follow_ups_.push_back(job);
    }
    for (; job.index < batch.runs.size(); ++job.index) {
        jobs_[batch.runs[job.index]] = job;
    }
    return batch.job;
}

std::size_t Ledger::cancel(const std::vector<std::string>& runs) {
    std::map<std::string, std::vector<Job>> by_batch;
    for (const auto& id : runs) {
        if (const auto entry = jobs_.extract(id)) {
            by_batch[entry.mapped().batch].push_back(entry.mapped());
        }
    }
    std::size_t count = 0;
    for (const auto& [name, jobs] : by_batch) {
        auto batch = folder_.read_batch(name).value();
        std::vector<std::string> indices;
        for (const auto& job : jobs) {
            batch.runs.at(job.index).clear();
            indices.push_back(std::to_string(job.index));
        }
        const bool whole = std::ranges::all_of(batch.runs, &std::string::empty);
        cancel_jobs({jobs.front().array + (whole ? "" : "_[" + join(indices, ",") + ']')});
        keep(batch);
        count += jobs.size();
    }
    return count;
}

std::size_t Ledger::cancel_follow_ups(const std::string& study) {
    return std::erase_if(follow_ups_, [&](const Job& job) {
        if (job.study == study) {
            cancel_jobs({job.array});
            folder_.remove_batch(job.batch);
        }
        return job.study == study;
    });
}

} // namespace eigenscope::launch::slurm
