#include "core/results/time_left.hpp"

#include <algorithm>
#include <cmath>

namespace eigenscope::results {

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
            timed_seconds += run.training_seconds;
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
