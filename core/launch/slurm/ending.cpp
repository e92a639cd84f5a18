#include "core/launch/slurm/ending.hpp"

#include "core/base/files.hpp"
#include "core/base/process.hpp"
#include "core/base/strings.hpp"

#include <array>
#include <ranges>

namespace eigenscope::launch::slurm {
namespace {

/// The number of consecutive time limits that a run may meet without making progress.
constexpr std::int64_t most_stalls = 3;

/// What slurmstepd or the job writes for each state, in lower case. The first match in a line counts.
constexpr std::array<std::pair<std::string_view, std::string_view>, 7> state_signs = {{
    {"due to time limit", "TIMEOUT"},
    {"due to preemption", "PREEMPTED"},
    {"due to node failure", "NODE_FAIL"},
    {"due to job requeue", "REQUEUED"},
    {"cancelled at", "CANCELLED"},
    {"oom-kill", "OUT_OF_MEMORY"},
    {"oom_kill", "OUT_OF_MEMORY"},
}};

/// Returns the state that the log shows after the job's latest start, or an empty string if it shows none.
std::string state_in(const std::string& log) {
    const auto lines = split(trimmed(log), '\n');
    for (const auto& line : lines | std::views::reverse) {
        for (const auto& [sign, state] : state_signs) {
            if (ascii_lower(line).find(sign) != std::string::npos) {
                return std::string(state);
            }
        }
        if (line.starts_with(job_done) || line.starts_with(job_requeued)) {
            return line.starts_with(job_done) ? "COMPLETED" : "REQUEUED";
        }
        if (line.starts_with("eigenscope: ")) {
            return "FAILED";
        }
        if (line.starts_with(job_began)) {
            return {};
        }
    }
    return "FAILED";
}

} // namespace

Ending ending_of(const std::string& state, const std::filesystem::path& log) {
    const bool logged = std::filesystem::exists(log);
    if (state.empty() && !logged) {
        return {EndReason::cancelled, "left the queue without starting, as after scancel"};
    }
    const auto text = logged ? read_file(log) : "";
    // FAILED says less than the log does.
    const auto known = state.empty() || (state == "FAILED" && logged) ? state_in(text) : state;
    const std::map<std::string, Ending> endings = {
        {"", {EndReason::unknown, "was killed and logged no cause"}},
        {"COMPLETED", {EndReason::done, "is done"}},
        {"CANCELLED", {EndReason::cancelled, "was cancelled"}},
        {"REQUEUED", {EndReason::requeued, "was requeued"}},
        {"TIMEOUT", {EndReason::timed_out, "met its time limit"}},
        {"PREEMPTED", {EndReason::displaced, "was pre-empted"}},
        {"NODE_FAIL", {EndReason::displaced, "lost its node"}},
        {"BOOT_FAIL", {EndReason::displaced, "lost its node"}},
        {"DEADLINE", {EndReason::failed, "missed its deadline"}},
        {"OUT_OF_MEMORY", {EndReason::failed, "ran out of memory; raise `memory` under [slurm]"}}};
    if (endings.contains(known)) {
        return endings.at(known);
    }
    return {EndReason::failed, logged
                                   ? fmt::format("failed: {} (from {})", last_line(text), log.string())
                                   : "failed before it could write its log; do the compute nodes see the workspace?"};
}

void apply_ending(store::RunRecord& run, const std::string& job, const Ending& ending, int reached) {
    const auto end_as = [&](store::Status status, const std::string& words) {
        run.status = status;
        run.error = fmt::format("its Slurm job {} {}", job, words);
    };
    const bool was_cut_short = run.status == store::Status::interrupted;
    if (ending.reason == EndReason::cancelled) {
        end_as(store::Status::stopped, ending.words);
    } else if (ending.reason == EndReason::failed || ending.reason == EndReason::unknown) {
        // The engine's own cause says more.
        if (run.error.empty()) {
            end_as(was_cut_short ? store::Status::interrupted : store::Status::error, ending.words);
        }
    } else if (ending.reason != EndReason::done) {
        run.requeue();
    }
    if (ending.reason == EndReason::timed_out && was_cut_short) {
        const auto furthest = parse_integer(run.provenance["slurm_furthest_step"]).value_or(0);
        const auto stalls = reached > furthest ? 0 : parse_integer(run.provenance["slurm_stalls"]).value_or(0) + 1;
        run.provenance["slurm_furthest_step"] = std::to_string(std::max<std::int64_t>(furthest, reached));
        run.provenance["slurm_stalls"] = std::to_string(stalls % most_stalls);
        if (stalls == most_stalls) {
            end_as(store::Status::error,
                   fmt::format("met its time limit {} times in a row without getting further; raise `time` or "
                               "`checkpoint_seconds` under [slurm]",
                               stalls));
        }
    }
}

} // namespace eigenscope::launch::slurm
