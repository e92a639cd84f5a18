#include "core/launch/slurm/ending.hpp"

#include "core/base/files.hpp"
#include "core/base/process.hpp"
#include "core/base/strings.hpp"

#include <array>
#include <ranges>

namespace eigenscope::launch::slurm {
namespace {

/// Time limits in a row that a run may meet with nothing to show for them.
constexpr std::int64_t most_stalls = 3;

/// What slurmstepd or the job writes for each state, in lower case. The first that a line holds counts.
constexpr std::array<std::pair<std::string_view, std::string_view>, 7> state_signs = {{
    {"due to time limit", "TIMEOUT"},
    {"due to preemption", "PREEMPTED"},
    {"due to node failure", "NODE_FAIL"},
    {"due to job requeue", "REQUEUED"},
    {"cancelled at", "CANCELLED"},
    {"oom-kill", "OUT_OF_MEMORY"},
    {"oom_kill", "OUT_OF_MEMORY"},
}};

/// Of the job's latest start; empty if nothing is written after that.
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
        return {Fate::cancelled, "left the queue without starting, as after scancel"};
    }
    const auto text = logged ? read_file(log) : "";
    // FAILED says less than the log does.
    const auto known = state.empty() || (state == "FAILED" && logged) ? state_in(text) : state;
    const std::map<std::string, Ending> endings = {
        {"", {Fate::unknown, "was killed without a word"}},
        {"COMPLETED", {Fate::done, "is done"}},
        {"CANCELLED", {Fate::cancelled, "was cancelled"}},
        {"REQUEUED", {Fate::requeued, "was requeued"}},
        {"TIMEOUT", {Fate::timed_out, "met its time limit"}},
        {"PREEMPTED", {Fate::displaced, "was pre-empted"}},
        {"NODE_FAIL", {Fate::displaced, "lost its node"}},
        {"BOOT_FAIL", {Fate::displaced, "lost its node"}},
        {"DEADLINE", {Fate::failed, "missed its deadline"}},
        {"OUT_OF_MEMORY", {Fate::failed, "ran out of memory; raise `memory` under [slurm]"}}};
    if (endings.contains(known)) {
        return endings.at(known);
    }
    return {Fate::failed, logged ? fmt::format("failed: {} (from {})", last_line(text), log.string())
                                 : "failed before it could write its log; do the compute nodes see the workspace?"};
}

void apply_ending(store::RunRecord& run, const std::string& job, const Ending& ending, int reached) {
    const auto end_as = [&](store::Status status, const std::string& words) {
        run.status = status;
        run.error = fmt::format("its Slurm job {} {}", job, words);
    };
    const bool was_cut_short = run.status == store::Status::interrupted;
    if (ending.fate == Fate::cancelled) {
        end_as(store::Status::stopped, ending.words);
    } else if (ending.fate == Fate::failed || ending.fate == Fate::unknown) {
        // The engine's own cause says more.
        if (run.error.empty()) {
            end_as(was_cut_short ? store::Status::interrupted : store::Status::error, ending.words);
        }
    } else if (ending.fate != Fate::done) {
        run.requeue();
    }
    if (ending.fate == Fate::timed_out && was_cut_short) {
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
