#include "core/store/run_record.hpp"

#include "core/store/scoring.hpp"

namespace eigenscope::store {
namespace {

Scores scores_on(const BySplit<Scores>& by_split, const spec::SplitName& split) {
    return by_split.contains(split) ? by_split.at(split) : Scores();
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
    return scores.contains(split) ? analysis::score_in(scores.at(split), metric) : undefined;
}

bool RunRecord::fails_by(const std::string& metric, std::optional<double> threshold) const {
    return kind_of(configuration.task)
        .has_failed(scores_on(scores, judged_split()), scores_on(majority_scores, judged_split()), metric, threshold);
}

std::string RunRecord::failure_text() const {
    const auto& task = configuration.task;
    if (!task.failure_threshold || score(judged_split(), "mcc") == 0) {
        return kind_of(task).failure_comparison + " the " + kind_of(task).trivial_name;
    }
    return analysis::find_metric(task.metric).better == analysis::Better::lower
               ? "not below the task's failure_threshold"
               : "not above the task's failure_threshold";
}

} // namespace eigenscope::store
