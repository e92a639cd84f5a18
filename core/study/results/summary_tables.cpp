// Scores summed up over tasks.

#include "core/analysis/statistics.hpp"
#include "core/study/paper_tasks.hpp"
#include "core/study/results/ranks.hpp"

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

/// Each series' mean over its successful runs. One whose runs all failed is below every other.
Standings without_failed_runs(const Sheet& sheet) {
    return [&sheet](std::size_t condition) {
        auto cells = sheet.cells(condition, {score_on("eval"), Included::successful_runs});
        for (std::size_t series = 0; const auto& all_runs : sheet.cells(condition, {score_on("eval")})) {
            if (auto& cell = cells[series++]; cell.count == 0 && all_runs.count > 0) {
                cell.value = std::numeric_limits<double>::lowest();
            }
        }
        return cells;
    };
}

void add_rank_tables(const Sheet& sheet, Results& results) {
    results.tables.push_back(rank_table(
        sheet,
        {.name = "average-rank",
         .title = "Average rank",
         .caption = fmt::format("Rank by mean score without failed runs, {} A method whose runs all failed is last.",
                                rank_legend)},
        without_failed_runs(sheet)));
    results.tables.push_back(rank_table(
        sheet,
        {.name = "average-rank-all-runs",
         .title = "Average rank with failed runs",
         .caption = fmt::format("Rank by the mean score of all runs, failed ones included, {}", rank_legend)},
        [&](std::size_t condition) { return sheet.cells(condition, {score_on("eval")}); }));
}

/// Conditions that differ only in the task, and whose tasks are of one group such as GLUE.
struct NamedGroup {
    std::string name;
    Group conditions;
};

std::string group_of(const store::Condition& condition) {
    const auto* known = find_paper_task(condition.task);
    return !condition.group.empty() ? condition.group : std::string(known != nullptr ? known->group : "other");
}

std::vector<NamedGroup> named_groups(const Sheet& sheet) {
    std::vector<NamedGroup> groups;
    for (const auto& tasks : sheet.task_groups()) {
        const auto first_own = std::ssize(groups);
        for (const auto condition : tasks) {
            const auto name = group_of(sheet.study().conditions[condition]);
            const auto group = std::ranges::find(groups.begin() + first_own, groups.end(), name, &NamedGroup::name);
            (group == groups.end() ? groups.emplace_back(NamedGroup{name}) : *group).conditions.push_back(condition);
        }
    }
    return groups;
}

/// With a column for the groups' names if they have any.
Table wins(const Sheet& sheet, Table heading, const std::vector<NamedGroup>& groups) {
    const auto& series = sheet.series();
    const bool named = !groups.front().name.empty();
    std::vector<std::string> labels = {"Group", "Against", "Tasks compared"};
    labels.erase(labels.begin(), labels.begin() + (named ? 0 : 1));
    heading.caption =
        "On how many tasks the column's method has a higher mean score than the row's, without failed runs.";
    auto table = sheet.table(std::move(heading), false, labels, series);
    for (const auto& [name, group] : groups) {
        const auto tasks = complete_standings(group, without_failed_runs(sheet));
        const auto leading =
            row_of(sheet.labels(group.front(), false), std::vector(named ? 1 : 0, Cell{.words = name}));
        for (std::size_t loser = 0; loser < series.size() && !tasks.empty(); ++loser) {
            auto row = row_of(leading, {{.words = series[loser]}, {.words = std::to_string(tasks.size())}});
            for (std::size_t winner = 0; winner < series.size(); ++winner) {
                const auto count = std::ranges::count_if(tasks, [&](const auto& cells) {
                    return cells[winner].value > cells[loser].value &&
                           !analysis::tied(cells[winner].value, cells[loser].value);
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

void add_group_scores(const Sheet& sheet, const std::vector<NamedGroup>& groups, Results& results) {
    auto table =
        sheet.table({.name = "scores-by-group",
                     .title = "Scores by group of tasks",
                     .caption = "Evaluation score in per cent, averaged over seeds and then over a group's tasks. "
                                "A cell is empty where all of a method's runs on a task failed."},
                    false, {"Group", "Tasks in it", "Failed runs"}, sheet.series());
    Plot plot{.name = "scores-by-group",
              .title = "Scores by group, without failed runs",
              .y_label = "Mean evaluation score (%)"};
    for (const auto& series : sheet.series()) {
        plot.series.push_back({.label = series});
    }
    for (const auto& [name, group] : groups) {
        for (const auto included : {Included::successful_runs, Included::all_runs}) {
            table.rows.push_back(
                row_of(row_of(sheet.labels(group.front(), false),
                              {{.words = name},
                               {.words = std::to_string(group.size())},
                               {.words = included == Included::all_runs ? "counted" : "left out"}}),
                       summary_cells(sheet, group, over_tasks(sheet, included, &Cell::value), Better::higher)));
        }
        for (auto& bars : plot.series) {
            bars.x.push_back(static_cast<double>(plot.categories.size()));
            bars.y.push_back(over_tasks(sheet, Included::successful_runs, &Cell::value)(group, bars.label).value);
        }
        plot.categories.push_back(sheet.task_groups().size() > 1 ? name + ", " + sheet.phrase(group.front(), false)
                                                                 : name);
    }
    results.tables.push_back(std::move(table));
    results.plots.push_back(std::move(plot));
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
    }
    const auto groups = named_groups(sheet);
    const bool grouped = groups.size() > sheet.task_groups().size();
    if (grouped) {
        add_group_scores(sheet, groups, results);
    }
    if (sheet.compares_over_tasks()) {
        add_rank_tables(sheet, results);
        std::vector<NamedGroup> unnamed;
        for (const auto& tasks : sheet.task_groups()) {
            unnamed.push_back({.conditions = tasks});
        }
        results.tables.push_back(wins(sheet, {.name = "wins", .title = "Wins"}, unnamed));
        if (grouped) {
            results.tables.push_back(wins(sheet, {.name = "wins-by-group", .title = "Wins by group of tasks"}, groups));
        }
    }
}

} // namespace eigenscope::study
