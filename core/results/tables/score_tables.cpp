// Tables of the scores on each task, the settings that were chosen, and the cost of training.

#include "core/base/strings.hpp"
#include "core/results/query/comparisons.hpp"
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

Table choices(const RunTable& run_table) {
    auto table =
        run_table.table({.name = "choices",
                         .title = "Settings chosen on held-out rows",
                         .caption = "Mean held-out score of each setting, in per cent, with the chosen one in bold. "
                                    "The evaluation set has no part in the choice."},
                        true, {"Method", "Setting", "Seeds"}, {"Held-out score"});
    const auto& study = run_table.study();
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
                }
            }
            table.rows.push_back(row_of(run_table.labels(choice.condition, true),
                                        {{.words = choice.series},
                                         {.words = cell.best ? setting + " (chosen)" : setting},
                                         {.words = fmt::to_string(fmt::join(choice.seeds, ", "))},
                                         cell}));
        }
    }
    return table;
}

} // namespace

void add_score_tables(const RunTable& run_table, Results& results) {
    const auto first_own = results.tables.size();
    const auto caption = fmt::format("Evaluation score in per cent: {}. ", cell_legend);
    results.tables.push_back(run_table.pivot(
        {.name = "scores", .title = "Scores without failed runs", .caption = caption + failure_rule(run_table)},
        score_on(spec::eval_split, Included::successful_runs)));
    results.tables.push_back(run_table.pivot(
        {.name = "scores-all-runs", .title = "Scores of all runs", .caption = caption + "Failed runs are included."},
        score_on(spec::eval_split)));
    results.tables.push_back(choices(run_table));
    for (Table& table : std::span(results.tables).subspan(first_own)) {
        table.caption += run_table.other_unit_note();
    }
}

void add_cost_tables(const RunTable& run_table, Results& results) {
    const auto seconds = [](const Member& member) {
        return member.run().training_tokens > 0 ? member.run().training_seconds : store::undefined;
    };
    results.tables.push_back(run_table.pivot(
        {.name = "wall-time",
         .title = "Training time",
         .caption = fmt::format("Seconds spent on updates: {}. This includes precomputation, even where it was cached, "
                                "and excludes snapshots. Times are comparable only on the same machine under the same "
                                "load.",
                                cell_legend)},
        {.read = seconds, .better = Better::lower}));

    const auto trainable = [](const Member& member) {
        return member.run().trainable_parameters > 0 ? static_cast<double>(member.run().trainable_parameters)
                                                     : store::undefined;
    };
    auto counts = run_table.table(
        {.name = "trainable-parameters",
         .title = "Trainable parameters",
         .caption = "The number of parameters that each method trains, including the head and any that the method "
                    "adds, such as REPINA-MLP's network."},
        true, {}, run_table.series());
    for (const auto condition : run_table.conditions()) {
        auto cells = run_table.cells(condition, {.read = trainable, .better = Better::neither, .decimals = 0});
        // The count is the same for every seed, so it is shown without an SD or a number of runs.
        std::ranges::transform(cells, cells.begin(), [](const Cell& cell) { return mean_of_cells({cell}); });
        counts.rows.push_back(row_of(run_table.labels(condition, true), cells));
    }
    results.tables.push_back(std::move(counts));
}

} // namespace eigenscope::results
