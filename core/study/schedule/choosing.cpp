#include "core/study/schedule/choosing.hpp"

#include "core/analysis/stats/statistics.hpp"
#include "core/analysis/tasks/task_kind.hpp"

#include <cmath>

namespace eigenscope::study {
namespace {

template <typename Read>
double mean_over_seeds(const TrialRuns& trial, const Read& read) {
    std::vector<double> values;
    values.reserve(trial.runs.size());
    for (const auto* run : trial.runs) {
        values.push_back(run->status == store::Status::finished ? read(*run) : store::undefined);
    }
    return analysis::mean(values);
}

double holdout_retention(const store::RunRecord& run) {
    const auto& set = store::general_holdout_set;
    const auto found =
        run.evaluated.find({"retention", "", set, store::last_step, run.configuration.task.retention.at(set).metric});
    return found == run.evaluated.end() ? store::undefined : found->second;
}

} // namespace

store::Choice choose_setting(const std::vector<TrialRuns>& trials, const std::string& metric, bool by_retention) {
    const auto& quantity = analysis::find_metric(metric);
    store::Choice choice;
    auto& scores = choice.holdout_scores;
    for (const auto& trial : trials) {
        const double score = scores[trial.setting] =
            mean_over_seeds(trial, [&](const auto& run) { return run.score(spec::holdout_split, metric); });
        if (std::isnan(score)) {
            choice.settled = false;
        } else if (choice.setting.empty() || quantity.beats(score, scores[choice.setting])) {
            choice.setting = trial.setting;
        }
    }
    if (!by_retention || choice.setting.empty()) {
        return choice;
    }
    auto& kept = choice.holdout_retention;
    for (const auto& trial : trials) {
        kept[trial.setting] = mean_over_seeds(trial, holdout_retention);
    }
    // A metric that is not in per cent has no points, so it may be worse by 1% of the best value.
    const double best = scores[choice.setting];
    const double margin = (0.01 + 1e-9) * (quantity.unit == "%" ? 1 : std::abs(best));
    for (const auto& trial : trials) {
        if (std::abs(scores[trial.setting] - best) <= margin && kept[trial.setting] > kept[choice.setting]) {
            choice.setting = trial.setting;
        }
    }
    return choice;
}

} // namespace eigenscope::study
