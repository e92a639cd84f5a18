#include "core/results/runs/time_left.hpp"

#include <algorithm>
#include <cmath>
#include <ctime>

namespace eigenscope::results {

namespace {

/// The run's wall time, including snapshots and scoring. It is capped, since the run may have been paused for long.
double seconds_taken(const store::RunRecord& run) {
    const auto time_of = [&](const std::string& key) {
        std::tm parts{};
        return run.provenance.contains(key) && ::strptime(run.provenance.at(key).c_str(), "%FT%TZ", &parts) != nullptr
                   ? static_cast<double>(::timegm(&parts))
                   : NAN;
    };
    return std::fmax(run.training_seconds,
                     std::min(time_of("finished") - time_of("started"), 4 * run.training_seconds));
}

} // namespace

std::optional<double> seconds_left(const Contents& contents, const store::StudyRecord& study) {
    double running = 0;
    double longest = 0;
    double steps_left = 0;
    double timed_steps = 0;
    double timed_seconds = 0;
    for (const store::StudyRun& entry : study.runs) {
        const store::RunRecord& run = *contents.run(entry.id).record;
        const int own_steps = run.total_steps - run.step;
        if (run.status == store::Status::finished && run.training_seconds > 0) {
            timed_steps += run.total_steps;
            timed_seconds += seconds_taken(run);
        } else if (run.status == store::Status::running || run.status == store::Status::queued) {
            steps_left += own_steps;
            running += run.status == store::Status::running ? 1 : 0;
            if (std::isfinite(run.seconds_left) && run.step > 0) {
                longest = std::max(longest, run.seconds_left);
                timed_steps += own_steps;
                timed_seconds += run.seconds_left;
            }
        }
    }
    if (running == 0 || timed_steps == 0) {
        return std::nullopt;
    }
    return std::max(longest, steps_left * timed_seconds / timed_steps / running);
}

} // namespace eigenscope::results
