// Scores task by task, and the choices and time behind them.

#include "core/analysis/stats/statistics.hpp"
#include "core/base/strings.hpp"
#include "core/results/comparisons.hpp"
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
    return fmt::format("A run has failed if it is {} on the held-out rows{}", join(rules, " or, without one, "),
                       without_holdout.empty() ? "."
                                               : fmt::format("; having none, {} is judged on the evaluation set.",
                                                             fmt::join(without_holdout, ", ")));
}

/// The differences from the baseline over the seeds that both have.
std::vector<Cell> paired_cells(const RunTable& run_table, std::size_t condition, const std::string& series) {
    const auto score = score_on(spec::eval_split).read;
    std::vector<double> differences;
    std::vector<std::string> ids;
    for (const auto& member : run_table.runs(condition, series)) {
        for (const auto& baseline : run_table.runs(condition, run_table.study().baseline)) {
            if (baseline.run().seed == member.run().seed && !std::isnan(score(member) - score(baseline))) {
                differences.push_back(score(member) - score(baseline));
                ids.insert(ids.end(), {member.run().id, baseline.run().id});
            }
        }
    }
    if (differences.empty()) {
        return {};
    }
    const auto& metric = analysis::find_metric(run_table.runs(condition).front().metric());
    const auto interval = analysis::confidence_interval(differences, 0.95).within(metric.widest_difference());
    const int decimals = run_table.cell(condition, series, score_on(spec::eval_split)).decimals;
    return {summary_cell(differences, ids, decimals),
            {.value = interval.low, .decimals = decimals, .runs = ids},
            {.value = interval.high, .decimals = decimals, .runs = ids},
            {.value = analysis::sign_flip_p_value(differences), .decimals = 4, .runs = ids},
            {.value = std::pow(0.5, static_cast<double>(differences.size()) - 1), .decimals = 4}};
}

Table paired_differences(const RunTable& run_table) {
    auto table = run_table.table(
        {.name = "paired-differences",
         .title = "Differences from " + run_table.study().baseline,
         .caption = "Evaluation score less the baseline's with the same seed, in points, failed runs included, with a "
                    "95% t interval and the exact two-sided sign-flip test. Few seeds limit how small p can be: with "
                    "five, to 0.0625. No correction is made for the number of comparisons."},
        true, {"Method"}, {"Difference", "95% from", "95% to", "p", "Least possible p"});
    for (const auto condition : run_table.conditions()) {
        for (const auto& series : run_table.series()) {
            if (const auto cells = paired_cells(run_table, condition, series);
                series != run_table.study().baseline && !cells.empty()) {
                table.rows.push_back(row_of(row_of(run_table.labels(condition, true), {{.words = series}}), cells));
            }
        }
    }
    return table;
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

    results.tables.push_back(paired_differences(run_table));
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
         .caption = fmt::format("Seconds spent on updates, with work done ahead for them counted even where it was "
                                "cached, and without snapshots: {}. Times compare only on one machine under one load.",
                                cell_legend)},
        {.read = seconds, .better = Better::lower}));

    const auto trainable = [](const Member& member) {
        return member.run().trainable_parameters > 0 ? static_cast<double>(member.run().trainable_parameters)
                                                     : store::undefined;
    };
    auto counts = run_table.table(
        {.name = "trainable-parameters",
         .title = "Trainable parameters",
         .caption = "The weights that each method trains, with the head and its own, such as REPINA-MLP's network."},
        true, {}, run_table.series());
    for (const auto condition : run_table.conditions()) {
        auto cells = run_table.cells(condition, {.read = trainable, .better = Better::neither, .decimals = 0});
        // Seeds do not change it, so it is shown as no mean.
        std::ranges::transform(cells, cells.begin(), [](const Cell& cell) { return mean_of_cells({cell}); });
        counts.rows.push_back(row_of(run_table.labels(condition, true), cells));
    }
    results.tables.push_back(std::move(counts));
}

} // namespace eigenscope::results
