#include "core/launch/slurm/submitter.hpp"

#include "core/base/strings.hpp"
#include "core/launch/slurm/reasons.hpp"
#include "core/store/control.hpp"
#include "core/study/file/slurm_settings.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

namespace eigenscope::launch::slurm {
namespace {

using store::RunRecord;
using store::Status;

/// Two places of `max_submitted` are reserved: for a running follow-up job, and for the one that it submits.
constexpr std::size_t follow_up_places = 2;

void add_dependency(std::vector<std::string>& arguments, const std::set<std::string>& jobs) {
    if (!jobs.empty()) {
        arguments.push_back(fmt::format("--dependency=afterany:{}", fmt::join(jobs, ":")));
    }
}

std::set<std::string> live_arrays(const std::vector<Job>& jobs) {
    std::set<std::string> arrays;
    for (const auto& job : jobs) {
        if (!job.state.empty()) {
            arrays.insert(job.array);
        }
    }
    return arrays;
}

} // namespace

Submitter::Submitter(store::Workspace workspace, const study::StudyFile& study, const Progress& progress)
    : workspace_(std::move(workspace)), study_(study.name), settings_(study.slurm), progress_(progress) {}

std::vector<RunRecord> Submitter::unsubmitted(const Ledger& ledger, const std::vector<RunRecord>& runs) const {
    std::set<std::string> helpers;
    for (const auto& run : runs) {
        helpers.insert(run.configuration.task.bias_run);
    }
    std::vector<RunRecord> waiting;
    std::ranges::copy_if(runs, std::back_inserter(waiting), [&](const RunRecord& run) {
        return run.status == Status::queued && !ledger.jobs().contains(run.id);
    });
    std::ranges::stable_partition(waiting, [&](const RunRecord& run) { return helpers.contains(run.id); });
    if (settings_.max_submitted) {
        const auto room =
            *settings_.max_submitted - std::ssize(ledger.jobs_of(study_)) - static_cast<std::int64_t>(follow_up_places);
        waiting.resize(std::clamp<std::int64_t>(room, 0, std::ssize(waiting)));
    }
    // A file server may have shown the caller an older record.
    std::erase_if(waiting, [&](const RunRecord& run) { return workspace_.read_run(run.id).status != Status::queued; });
    return waiting;
}

bool Submitter::may_follow(const Ledger& ledger, const std::string& helper,
                           const std::vector<std::string>& runs) const {
    const auto status = helper.empty() ? Status::finished : workspace_.read_run(helper).status;
    if (status == Status::finished || ledger.jobs().contains(helper)) {
        return true;
    }
    if (!store::can_pause(status) && status != Status::paused) {
        for (const auto& id : runs) {
            abandon_run(workspace_, id, status,
                        fmt::format("it needs the bias-only run {}, whose status is {}; run the study again", helper,
                                    store::status_name(status)));
        }
    }
    return false;
}

void Submitter::submit_array(Ledger& ledger, const std::string& helper, std::vector<std::string> runs) {
    auto arguments = study::resource_arguments(settings_);
    arguments.push_back(fmt::format("--array=0-{}{}", runs.size() - 1,
                                    settings_.concurrency ? fmt::format("%{}", *settings_.concurrency) : ""));
    // Slurm's concurrency limit applies to each array separately, so the study's arrays run one after another.
    auto awaited = settings_.concurrency ? live_arrays(ledger.jobs_of(study_)) : std::set<std::string>();
    if (const auto job = ledger.jobs().find(helper); job != ledger.jobs().end() && !job->second.state.empty()) {
        awaited.insert(job->second.task());
    }
    add_dependency(arguments, awaited);
    const auto size = runs.size();
    const auto job = ledger.submit(
        {.study = study_, .runs = std::move(runs), .wants_gpu = study::gpu_count_of(settings_.gpus) > 0}, arguments);
    progress_.note(fmt::format("Submitted {} as Slurm job {}", counted(size, "run"), job));
}

void Submitter::ensure_follow_up(Ledger& ledger, const std::vector<RunRecord>& runs) {
    // Another study may have submitted a run that the two share.
    std::vector<Job> jobs;
    for (const auto& run : runs) {
        if (const auto job = ledger.jobs().find(run.id); job != ledger.jobs().end()) {
            jobs.push_back(job->second);
        }
    }
    auto modest = settings_;
    modest.gpus.clear();
    modest.cpus.reset();
    // A follow-up job that a QOS holds back would also keep the next one from being submitted.
    if (std::ranges::any_of(ledger.follow_ups(),
                            [&](const Job& job) { return job.study == study_ && asks_too_little(job); })) {
        ledger.cancel_follow_ups(study_);
        follow_up_held_ = true;
    }
    const auto waits = [&](const Job& job) { return job.study == study_ && job.state == "PENDING"; };
    if (jobs.empty() || follow_up_refused_ || std::ranges::any_of(ledger.follow_ups(), waits)) {
        return;
    }
    const auto submit_with = [&](const study::SlurmSettings& settings) {
        auto arguments = study::resource_arguments(settings);
        const auto arrays = live_arrays(jobs);
        add_dependency(arguments, arrays);
        if (arrays.empty()) {
            arguments.emplace_back("--begin=now+5minutes");
        }
        ledger.submit({.study = study_}, arguments);
    };
    std::string refusal;
    // Some partitions refuse a job without a GPU. Others take it and never start it, and say why only once its arrays
    // have ended, when nobody may be there to see.
    const bool as_a_run = modest == settings_ || follow_up_held_ || demands_minimum(jobs.front().array);
    for (const auto& settings : as_a_run ? std::vector{settings_} : std::vector{modest, settings_}) {
        try {
            submit_with(settings);
            return;
        } catch (const InputError& error) {
            refusal = error.what();
        }
    }
    follow_up_refused_ = true;
    progress_.note("No job could be left to carry the study on, so it goes on only while `eigenscope run` does: " +
                   refusal);
}

std::size_t Submitter::submit(Ledger& ledger, const std::vector<RunRecord>& runs) {
    // Runs are grouped by the bias-only run that they wait for. The group that waits for none comes first, and includes
    // the bias-only runs.
    std::map<std::string, std::vector<std::string>> groups;
    for (const auto& run : unsubmitted(ledger, runs)) {
        groups[run.configuration.task.bias_run].push_back(run.id);
    }
    const auto array_size = static_cast<std::ptrdiff_t>(ledger.cluster().array_size);
    if (array_size == 0 && !groups.empty()) {
        throw InputError("this cluster takes no job arrays, as its MaxArraySize is 0");
    }
    std::size_t submitted = 0;
    try {
        for (const auto& [helper, ids] : groups) {
            for (auto first = may_follow(ledger, helper, ids) ? ids.begin() : ids.end(); first != ids.end();) {
                throw_if_cancelled(progress_.stop);
                const auto last = first + std::min(array_size, ids.end() - first);
                submit_array(ledger, helper, {first, last});
                submitted += last - first;
                first = last;
            }
        }
    } catch (const std::exception&) {
        ensure_follow_up(ledger, runs);
        throw;
    }
    ensure_follow_up(ledger, runs);
    return submitted;
}

} // namespace eigenscope::launch::slurm
