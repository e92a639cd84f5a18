// Tables of each method's difference from the baseline, with confidence intervals and p-values.
#include "core/results/tables/difference_tables.hpp"

#include "core/analysis/stats/over_tasks.hpp"

namespace eigenscope::results {
namespace {

Table main_differences(const RunTable& run_table, Table heading) {
    heading.caption = "Each confidence interval accounts for the variation over both seeds and rows.";
    return differences_table(run_table, std::move(heading),
                             [&](std::size_t condition) { return main_comparisons(run_table, condition); });
}

/// The series' scores for each task and seed. Empty unless the series has run on every one of the tasks.
analysis::TaskScores scores_by_task(const RunTable& run_table, const std::vector<std::size_t>& tasks,
                                    const std::string& series) {
    analysis::TaskScores scores;
    for (const std::size_t condition : tasks) {
        const Cell cell = run_table.cell(condition, series, per_cent_score());
        if (cell.count == 0) {
            return {};
        }
        scores.push_back(cell.parts.front().sample.values);
    }
    return scores;
}

Table over_tasks_table(const RunTable& run_table, Table heading) {
    const std::string& base = run_table.study().baseline;
    heading.caption =
        fmt::format("The interquartile mean (IQM) of all runs' scores in per cent, and the probability that a "
                    "run beats a run of {} on a task drawn at random (Agarwal et al., 2021). The 95% "
                    "confidence intervals come from a bootstrap of each task's seeds, with the tasks and rows "
                    "held fixed. With fewer than five seeds they tend to be too narrow.{}",
                    base, run_table.stand_in_note());
    Table table = run_table.table(std::move(heading), false, {"Method"},
                                  {"IQM", "IQM from", "IQM to", "P(better)", "P from", "P to"});
    for (const auto& tasks : run_table.task_groups()) {
        const analysis::TaskScores baseline = scores_by_task(run_table, tasks, base);
        for (const std::string& series : tasks.size() > 1 ? run_table.series() : std::vector<std::string>()) {
            const analysis::TaskScores scores = scores_by_task(run_table, tasks, series);
            if (scores.empty()) {
                continue;
            }
            auto& row = table.rows.emplace_back(row_of(run_table.labels(tasks.front(), false), {{.words = series}}));
            const auto add = [&](const analysis::Estimate& estimate, int decimals) {
                for (const double value : {estimate.value, estimate.interval.low, estimate.interval.high}) {
                    row.push_back({.value = value, .decimals = decimals});
                }
            };
            add(analysis::interquartile_mean(scores), 1);
            if (series != base && !baseline.empty()) {
                add(analysis::probability_of_improvement(scores, baseline), 2);
            }
            row.resize(table.columns.size());
        }
    }
    return table;
}

} // namespace

Table differences_table(const RunTable& run_table, Table heading,
                        const std::function<std::vector<BaselineComparison>(std::size_t)>& compare) {
    heading.title += ' ' + run_table.study().baseline;
    heading.caption += " Failed runs are included. From and To bound the 95% confidence interval. Intervals and "
                       "p-values are adjusted for multiple comparisons by Holm's procedure, and unclear means not "
                       "significant. With one seed, no difference is reported as significant.";
    Table table = run_table.table(std::move(heading), true, {"Quantity", "On", "Method"},
                                  {"Mean", run_table.study().baseline, "Difference", "From", "To", "p", "Verdict"});
    for (const std::size_t condition : run_table.conditions()) {
        for (const BaselineComparison& found : compare(condition)) {
            const int decimals = found.quantity.unit == "%" ? 1 : decimals_for(found.baseline.value);
            std::vector<std::string> runs = found.own.runs;
            std::ranges::copy(found.baseline.runs, std::back_inserter(runs));
            const auto number = [&](double value) { return Cell{.value = value, .decimals = decimals, .runs = runs}; };
            table.rows.push_back(
                row_of(run_table.labels(condition, true), {{.words = found.quantity.label()},
                                                           {.words = found.split},
                                                           {.words = found.series},
                                                           number(found.own.value),
                                                           number(found.baseline.value),
                                                           number(found.difference.estimate),
                                                           number(found.interval().low),
                                                           number(found.interval().high),
                                                           {.value = found.test.p_value, .decimals = 3, .runs = runs},
                                                           {.words = found.verdict(), .runs = runs}}));
        }
    }
    return table;
}

TableGroup declare_difference_tables() {
    return {.tables = {{"differences", "What differs from", main_differences, &RunTable::has_tests},
                       {"over-tasks", "Over tasks, with intervals", over_tasks_table}},
            .question = Question::choice,
            .speed = Speed::slow,
            .suits_embeddings = true};
}

} // namespace eigenscope::results
