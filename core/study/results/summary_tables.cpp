// Scores summed up over tasks.

#include "core/analysis/statistics.hpp"
#include "core/study/results/sheet.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace eigenscope::study {
namespace {

using Group = std::vector<std::size_t>;
/// One series' cell for a group of tasks.
using Summary = std::function<Cell(const Group&, const std::string& series)>;

std::vector<Cell> summary_cells(const Sheet& sheet, const Group& group, const Summary& summary, Better better) {
    std::vector<Cell> cells;
    cells.reserve(sheet.series().size());
    for (const auto& series : sheet.series()) {
        cells.push_back(summary(group, series));
    }
    mark_best(cells, better);
    return cells;
}

Table by_group(const Sheet& sheet, Table heading, const Summary& summary, Better better) {
    auto table = sheet.table(std::move(heading), false, {}, sheet.series());
    for (const auto& group : sheet.task_groups()) {
        table.rows.push_back(row_of(sheet.labels(group.front(), false), summary_cells(sheet, group, summary, better)));
    }
    return table;
}

/// The mean over tasks of the seeds' mean, or of their deviation.
Summary over_tasks(const Sheet& sheet, Included included, double Cell::* statistic) {
    return [&sheet, included, statistic](const Group& group, const std::string& series) {
        std::vector<Cell> cells;
        for (const auto condition : group) {
            auto& cell = cells.emplace_back(sheet.cell(condition, series, {score_on("eval"), included}));
            cell.value = cell.*statistic;
        }
        return mean_of_cells(cells);
    };
}

Summary success_share(const Sheet& sheet) {
    return [&sheet](const Group& group, const std::string& series) {
        Cell share{.decimals = 0};
        double successes = 0;
        for (const auto condition : group) {
            successes += sheet.cell(condition, series, {score_on("eval"), Included::successful_runs}).count;
            std::ranges::copy(sheet.cell(condition, series, {score_on("eval")}).runs, std::back_inserter(share.runs));
        }
        share.value = 100 * successes / static_cast<double>(share.runs.size());
        return share;
    };
}

/// Each series' mean over its successful runs. One whose runs all failed is below every other; one with no runs is NaN.
std::vector<double> standings(const Sheet& sheet, std::size_t condition) {
    std::vector<double> scores;
    for (const auto& series : sheet.series()) {
        const auto cell = sheet.cell(condition, series, {score_on("eval"), Included::successful_runs});
        const bool all_failed = cell.count == 0 && sheet.cell(condition, series, {score_on("eval")}).count > 0;
        scores.push_back(all_failed ? std::numeric_limits<double>::lowest() : cell.value);
    }
    return scores;
}

/// The standings of those tasks of the group that every series has run on.
std::vector<std::vector<double>> complete_standings(const Sheet& sheet, const Group& group) {
    std::vector<std::vector<double>> tasks;
    for (const auto condition : group) {
        if (auto scores = standings(sheet, condition);
            std::ranges::none_of(scores, [](double s) { return std::isnan(s); })) {
            tasks.push_back(std::move(scores));
        }
    }
    return tasks;
}

Table average_ranks(const Sheet& sheet) {
    const auto rank = [&](const Group& group, const std::string& series) {
        const auto ranks = analysis::average_ranks(complete_standings(sheet, group));
        const auto column = std::ranges::find(sheet.series(), series) - sheet.series().begin();
        return Cell{.value = ranks.empty() ? store::undefined : ranks[column],
                    .decimals = 2,
                    .runs = over_tasks(sheet, Included::successful_runs, &Cell::value)(group, series).runs};
    };
    return by_group(sheet,
                    {.name = "average-rank",
                     .title = "Average rank",
                     .caption =
                         "Rank by mean score without failed runs, 1 being the best, averaged over the tasks that "
                         "every method has run on. Ties share their ranks; a method whose runs all failed is last."},
                    rank, Better::lower);
}

Table wins(const Sheet& sheet) {
    const auto& series = sheet.series();
    auto table =
        sheet.table({.name = "wins",
                     .title = "Wins",
                     .caption = "On how many tasks the column's method has a higher mean score than the row's, "
                                "without failed runs."},
                    false, {"Against", "Tasks compared"}, series);
    for (const auto& group : sheet.task_groups()) {
        const auto tasks = complete_standings(sheet, group);
        for (std::size_t loser = 0; loser < series.size() && !tasks.empty(); ++loser) {
            auto row = row_of(sheet.labels(group.front(), false),
                              {{.words = series[loser]}, {.words = std::to_string(tasks.size())}});
            for (std::size_t winner = 0; winner < series.size(); ++winner) {
                const auto count = std::ranges::count_if(tasks, [&](const auto& scores) {
                    return scores[winner] > scores[loser] && !analysis::tied(scores[winner], scores[loser]);
                });
                row.push_back(
                    {.value = winner == loser ? store::undefined : static_cast<double>(count),
                     .decimals = 0,
                     .runs = over_tasks(sheet, Included::successful_runs, &Cell::value)(group, series[winner]).runs});
            }
            table.rows.push_back(std::move(row));
        }
    }
    return table;
}

Table stability(const Sheet& sheet) {
    auto table =
        sheet.table({.name = "stability",
                     .title = "Stability",
                     .caption = "Each task's mean and SD over seeds, in per cent, averaged over tasks. A cell is "
                                "empty where a task has too few runs for it."},
                    false, {"Figure"}, sheet.series());
    const std::vector<std::tuple<std::string, Summary, Better>> figures = {
        {"Runs that succeeded (%)", success_share(sheet), Better::higher},
        {"Mean without failed runs", over_tasks(sheet, Included::successful_runs, &Cell::value), Better::higher},
        {"SD without failed runs", over_tasks(sheet, Included::successful_runs, &Cell::deviation), Better::lower},
        {"Mean of all runs", over_tasks(sheet, Included::all_runs, &Cell::value), Better::higher},
        {"SD of all runs", over_tasks(sheet, Included::all_runs, &Cell::deviation), Better::lower}};
    for (const auto& group : sheet.task_groups()) {
        for (const auto& [name, summary, better] : figures) {
            table.rows.push_back(row_of(row_of(sheet.labels(group.front(), false), {{.words = name}}),
                                        summary_cells(sheet, group, summary, better)));
        }
    }
    return table;
}

Plot success_plot(const Sheet& sheet) {
    Plot plot{.name = "successful-runs", .title = "Runs that succeeded", .y_label = "Successful runs (%)"};
    const auto groups = sheet.task_groups();
    for (const auto& group : groups) {
        plot.categories.push_back(sheet.phrase(group.front(), false));
    }
    for (const auto& series : sheet.series()) {
        auto& bars = plot.series.emplace_back(PlotSeries{.label = series});
        for (const auto& group : groups) {
            bars.x.push_back(static_cast<double>(bars.x.size()));
            bars.y.push_back(success_share(sheet)(group, series).value);
        }
    }
    return plot;
}

} // namespace

void add_summary_tables(const Sheet& sheet, Results& results) {
    results.tables.push_back(stability(sheet));
    results.plots.push_back(success_plot(sheet));
    if (sheet.conditions().size() > 1) {
        const auto has_noise = [](const store::Condition& condition) { return condition.label_noise > 0; };
        const bool noisy = std::ranges::any_of(sheet.study().conditions, has_noise);
        results.tables.push_back(by_group(sheet,
                                          {.name = noisy ? "label-noise" : "mean-over-tasks",
                                           .title = noisy ? "Scores under label noise" : "Mean over tasks",
                                           .caption = "Evaluation score in per cent, averaged over seeds and then over "
                                                      "tasks. Failed runs are included."},
                                          over_tasks(sheet, Included::all_runs, &Cell::value), Better::higher));
        if (sheet.series().size() > 1) {
            results.tables.push_back(average_ranks(sheet));
            results.tables.push_back(wins(sheet));
        }
    }
}

} // namespace eigenscope::study
