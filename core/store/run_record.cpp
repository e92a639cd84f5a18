#include "core/store/run_record.hpp"

namespace eigenscope::store {
namespace {

/// The paper counts a run that is "close to" the majority class as failed too.
constexpr double failure_margin = 0.01;

double look_up(const std::map<std::string, Scores>& by_split, const spec::SplitName& split, const std::string& metric) {
    const auto scores = by_split.find(split);
    return scores != by_split.end() && scores->second.contains(metric) ? scores->second.at(metric) : undefined;
}

} // namespace

std::string RunPlan::methods_text() const {
    auto text = method;
    for (const auto& [companion, parameters] : configuration.with) {
        text += " + " + companion;
    }
    return text;
}

void RunState::requeue() {
    status = Status::queued;
    error.clear();
    non_finite_step = 0;
    non_finite_rows.clear();
}

double RunOutcome::score(const spec::SplitName& split, const std::string& metric) const {
    return look_up(scores, split, metric);
}

bool RunOutcome::fails_by(const std::string& metric, std::optional<double> threshold) const {
    const auto split = judged_split();
    // Predicting only the minority class can beat the majority's F1, but its MCC is 0 like any constant's.
    if (threshold) {
        return score(split, metric) <= *threshold || score(split, "mcc") == 0;
    }
    // Where the split has another majority than the training rows, mere guessing beats theirs too.
    return score(split, metric) <= look_up(majority_scores, split, metric) + failure_margin || score(split, "mcc") <= 0;
}

std::string RunRecord::failure_text() const {
    return configuration.task.failure_threshold && score(judged_split(), "mcc") != 0
               ? "not above the task's failure_threshold"
               : "no better than the majority class";
}

} // namespace eigenscope::store
