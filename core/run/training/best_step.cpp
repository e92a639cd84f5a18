#include "core/run/training/best_step.hpp"

#include <cmath>

namespace eigenscope::run {
namespace {

/// Outputs that are not finite still give some class, and so a score. Vectors that are not finite find nothing.
bool is_usable(const store::EvaluationEvent& check, const store::TaskSettings& task) {
    return task.embedding || std::isfinite(check.loss);
}

/// Returns the index of the best check. The earliest wins a tie.
std::size_t best_of(const std::vector<store::EvaluationEvent>& checks, const store::TaskSettings& task) {
    const std::string& metric = task.metric;
    const auto& quantity = analysis::find_metric(metric);
    std::size_t best = 0;
    for (std::size_t check = 1; check < checks.size(); ++check) {
        const double so_far = analysis::score_in(checks[best].scores, metric);
        if (is_usable(checks[check], task) &&
            (std::isnan(so_far) || quantity.beats(analysis::score_in(checks[check].scores, metric), so_far))) {
            best = check;
        }
    }
    return best;
}

} // namespace

BestStep::BestStep(const RunContext& context, train::Trainer& trainer, Recorder& recorder)
    : task_(context.configuration.task), trainer_(trainer), recorder_(recorder),
      schedule_(spec::checks_of(context.configuration.training, task_.train.count)) {
    if (schedule_) {
        checks_ = store::read_history(context.folder.events_path()).holdout_checks;
    }
}

bool BestStep::is_due() const {
    const int step = trainer_.step();
    return schedule_ && step != (checks_.empty() ? 0 : checks_.back().step) &&
           (step % schedule_->interval == 0 || step == trainer_.total_steps());
}

void BestStep::check(const Progress& progress, const store::Snapshot& encoded) {
    if (!is_due()) {
        return;
    }
    const auto rows = task_.splits.at(spec::holdout_split).rows.count;
    checks_.push_back(
        recorder_.evaluation(trainer_.model(), trainer_.step(), spec::holdout_split, rows, progress, encoded));
    recorder_.append(store::HoldoutEvent{checks_.back()});
    if (best_of(checks_, task_) + 1 == checks_.size()) {
        trainer_.mark_best();
    }
}

bool BestStep::has_lost_patience() const {
    return schedule_ && schedule_->patience > 0 &&
           std::cmp_greater(checks_.size() - best_of(checks_, task_), schedule_->patience);
}

bool BestStep::has_best() const {
    return !checks_.empty() && is_usable(checks_[best_of(checks_, task_)], task_);
}

void end_at_best_step(RunContext& context) {
    auto& record = context.record;
    if (!spec::checks_of(context.configuration.training, context.configuration.task.train.count)) {
        return;
    }
    if (const auto checks = store::read_history(context.folder.events_path()).holdout_checks; !checks.empty()) {
        record.total_steps = record.best_step = checks[best_of(checks, context.configuration.task)].step;
        record.last_trained_step = checks.back().step;
        context.heartbeat.set_step(record.total_steps, store::undefined);
    }
}

} // namespace eigenscope::run
