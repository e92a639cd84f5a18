// Tables of the scores on each task, and of the settings that were chosen.

#include "core/base/strings.hpp"
#include "core/results/statistics/comparisons.hpp"
#include "core/results/statistics/retention.hpp"
#include "core/results/tables/table_group.hpp"
#include "core/results/wording/lists.hpp"
#include "core/spec/splits.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace eigenscope::results {
namespace {

std::string failure_rule(const RunTable& run_table) {
    std::set<std::string> without_holdout;
    std::set<std::string> thresholds;
    std::set<std::string> usual_rules;
    bool any_lower = false;
    for (const auto index : run_table.conditions()) {
        const auto& condition = run_table.study().conditions[index];
        if (!condition.split_hashes.contains(spec::holdout_split)) {
            without_holdout.insert(condition.task);
        } else {
            // A recorded run is scored on the evaluation rows alone.
            for (const std::string& series : run_table.series()) {
                const RunList runs = run_table.runs(index, series);
                if (!runs.empty() && !runs.front().has_split(spec::holdout_split)) {
                    without_holdout.insert(series);
                }
            }
        }
        if (condition.failure_threshold) {
            const auto& metric = analysis::find_metric(condition.metric);
            thresholds.insert(fmt::format("{} {:g}", condition.task, metric.shown(*condition.failure_threshold)));
            any_lower = any_lower || metric.better == Better::lower;
        } else {
            usual_rules.insert(run_table.kind(index).failure_rule);
        }
    }
    std::vector<std::string> rules;
    if (!thresholds.empty()) {
        rules.push_back(fmt::format("{} its task's threshold ({})", any_lower ? "no better than" : "not above",
                                    fmt::join(thresholds, ", ")));
    }
    if (!usual_rules.empty()) {
        rules.push_back(fmt::to_string(fmt::join(usual_rules, " or ")));
    }
    return fmt::format("A run has failed if it is {} on the held-out rows{}",
                       join(rules, " or, if the task has no "
                                   "threshold, "),
                       without_holdout.empty()
                           ? "."
                           : fmt::format("; {} {} judged on the evaluation set, for lack of held-out rows.",
                                         listed({without_holdout.begin(), without_holdout.end()}, "and"),
                                         without_holdout.size() == 1 ? "is" : "are"));
}

std::string score_caption(const RunTable& run_table, std::string_view on_failed_runs) {
    return fmt::format("Evaluation score{}: {}. {}{}", run_table.if_per_cent(" in per cent"), cell_legend,
                       on_failed_runs, run_table.other_unit_note());
}

Table scores_without_failures(const RunTable& run_table, Table heading) {
    heading.caption = score_caption(run_table, failure_rule(run_table));
    return run_table.pivot(std::move(heading), score_on(spec::eval_split, Included::successful_runs));
}

Table scores_of_all_runs(const RunTable& run_table, Table heading) {
    heading.caption = score_caption(run_table, "Failed runs are included.");
    return run_table.pivot(std::move(heading), score_on(spec::eval_split));
}

Table choices(const RunTable& run_table, Table heading) {
    const auto& study = run_table.study();
    const bool any_per_cent = std::ranges::any_of(study.choices, [&](const auto& entry) {
        return analysis::find_metric(study.conditions[entry.second.condition].metric).unit == "%";
    });
    const bool by_retention = chooses_by_retention(study);
    heading.caption =
        fmt::format("Mean held-out score of each setting, {}with the chosen one in bold unless one of its "
                    "runs failed.{} The evaluation set has no part in the choice.{}",
                    any_per_cent ? "in per cent, " : "",
                    by_retention ? " Among the settings within a point of the best score, it has the best nDCG@10 on "
                                   "the general set's held-out queries."
                                 : "",
                    run_table.other_unit_note());
    std::vector<std::string> numbers{"Held-out score"};
    if (by_retention) {
        numbers.emplace_back("Held-out retention");
    }
    auto table = run_table.table(std::move(heading), true, {"Method", "Setting", "Seeds"}, numbers);
    std::vector<store::Choice> ordered;
    std::ranges::transform(study.choices, std::back_inserter(ordered), [](const auto& entry) { return entry.second; });
    std::ranges::sort(ordered, {}, [&](const store::Choice& choice) {
        return std::pair(choice.condition, std::ranges::find(study.series, choice.series));
    });
    for (const auto& choice : ordered) {
        for (const auto& [setting, score] : choice.holdout_scores) {
            const auto& metric = analysis::find_metric(study.conditions[choice.condition].metric);
            Cell cell{.value = metric.shown(score),
                      .decimals = metric.unit == "%" ? 1 : decimals_for(score),
                      .best = setting == choice.setting};
            for (const auto& run : study.runs) {
                if (run.condition == choice.condition && run.series == choice.series && run.setting == setting) {
                    cell.runs.push_back(run.id);
                    cell.best = cell.best && !member_of(*run_table.source().contents, study, run).has_failed();
                }
            }
            table.rows.push_back(row_of(run_table.labels(choice.condition, true),
                                        {{.words = choice.series},
                                         {.words = setting == choice.setting ? setting + " (chosen)" : setting},
                                         {.words = fmt::to_string(fmt::join(choice.seeds, ", "))},
                                         cell}));
            if (by_retention) {
                const auto kept = choice.holdout_retention.find(setting);
                table.rows.back().push_back(
                    {.value = kept == choice.holdout_retention.end() ? store::undefined : 100 * kept->second,
                     .runs = cell.runs});
            }
        }
    }
    return table;
}

} // namespace

TableGroup declare_score_tables() {
    return {.tables = {{"scores", "Scores without failed runs", scores_without_failures, {}, Question::papers},
                       {"scores-all-runs", "Scores of all runs", scores_of_all_runs},
                       {"choices", "Settings chosen on held-out rows", choices, {}, Question::choice}}};
}

} // namespace eigenscope::results
