// Tables that summarise the scores over tasks.

#include "core/analysis/stats/statistics.hpp"
#include "core/results/tables/ranks.hpp"
#include "core/spec/paper_tasks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace eigenscope::results {
namespace {

using Tasks = std::vector<std::size_t>;
/// One series' cell for a group of tasks.
using Summary = std::function<Cell(const Tasks&, const std::string& series)>;

std::vector<Cell> summary_cells(const RunTable& run_table, const Tasks& group, const Summary& summary, Better better) {
    std::vector<Cell> cells;
    cells.reserve(run_table.series().size());
    for (const auto& series : run_table.series()) {
        cells.push_back(summary(group, series));
    }
    mark_best(cells, better);
    return cells;
}

Table by_group(const RunTable& run_table, Table heading, const Summary& summary, Better better) {
    auto table = run_table.table(std::move(heading), false, {}, run_table.series());
    for (const auto& group : run_table.task_groups()) {
        table.rows.push_back(
            row_of(run_table.labels(group.front(), false), summary_cells(run_table, group, summary, better)));
    }
    return table;
}

/// The mean over tasks of the seeds' mean, or of their deviation.
Summary over_tasks(const RunTable& run_table, Included included, double Cell::* statistic) {
    return [&run_table, included, statistic](const Tasks& group, const std::string& series) {
        std::vector<Cell> cells;
        for (const auto condition : group) {
            auto& cell = cells.emplace_back(run_table.cell(condition, series, per_cent_score(included)));
            if (statistic != &Cell::value) {
                cell = {.value = cell.*statistic, .runs = cell.runs};
            }
        }
        return mean_of_cells(cells);
    };
}

Summary success_share(const RunTable& run_table) {
    return [&run_table](const Tasks& group, const std::string& series) {
        Cell share{.decimals = 0};
        double successes = 0;
        for (const auto condition : group) {
            successes += run_table.cell(condition, series, per_cent_score(Included::successful_runs)).count;
            std::ranges::copy(run_table.cell(condition, series, per_cent_score()).runs, std::back_inserter(share.runs));
        }
        share.value = 100 * successes / static_cast<double>(share.runs.size());
        return share;
    };
}

/// Each series' mean over its successful runs. A series whose runs all failed ranks below every other.
CellsBySeries without_failed_runs(const RunTable& run_table) {
    return [&run_table](std::size_t condition) {
        auto cells = run_table.cells(condition, per_cent_score(Included::successful_runs));
        for (std::size_t series = 0; const auto& all_runs : run_table.cells(condition, per_cent_score())) {
            if (auto& cell = cells[series++]; cell.count == 0 && all_runs.count > 0) {
                cell.value = std::numeric_limits<double>::lowest();
            }
        }
        return cells;
    };
}

void add_rank_tables(const RunTable& run_table, Results& results) {
    results.tables.push_back(rank_table(
        run_table,
        {.name = "average-rank",
         .title = "Average rank",
         .caption = fmt::format("Rank by mean score without failed runs, {} A method whose runs all failed is last.",
                                rank_legend)},
        without_failed_runs(run_table)));
    results.tables.push_back(rank_table(
        run_table,
        {.name = "average-rank-all-runs",
         .title = "Average rank with failed runs",
         .caption = fmt::format("Rank by the mean score of all runs, failed ones included, {}", rank_legend)},
        [&](std::size_t condition) { return run_table.cells(condition, per_cent_score()); }));
}

/// Conditions that differ only in the task, and whose tasks are of one group such as GLUE.
struct NamedGroup {
    std::string name;
    Tasks conditions;
};

std::string group_of(const store::Condition& condition) {
    const auto* known = spec::find_paper_task(condition.task);
    return !condition.group.empty() ? condition.group : std::string(known != nullptr ? known->group : "other");
}

std::vector<NamedGroup> named_groups(const RunTable& run_table) {
    std::vector<NamedGroup> groups;
    for (const auto& tasks : run_table.task_groups()) {
        const auto first_own = std::ssize(groups);
        for (const auto condition : tasks) {
            const auto name = group_of(run_table.study().conditions[condition]);
            const auto group = std::ranges::find(groups.begin() + first_own, groups.end(), name, &NamedGroup::name);
            (group == groups.end() ? groups.emplace_back(NamedGroup{name}) : *group).conditions.push_back(condition);
        }
    }
    return groups;
}

/// The table of pairwise wins. It has a column for the groups' names if they have any.
Table wins(const RunTable& run_table, Table heading, const std::vector<NamedGroup>& groups) {
    const auto& series = run_table.series();
    const bool named = !groups.front().name.empty();
    std::vector<std::string> labels = {"Group", "Against", "Tasks compared"};
    labels.erase(labels.begin(), labels.begin() + (named ? 0 : 1));
    heading.caption =
        "The number of tasks on which the column's method has a higher mean score than the row's, without failed runs.";
    auto table = run_table.table(std::move(heading), false, labels, series);
    for (const auto& [name, group] : groups) {
        const auto tasks = complete_conditions(group, without_failed_runs(run_table));
        const auto leading =
            row_of(run_table.labels(group.front(), false), std::vector(named ? 1 : 0, Cell{.words = name}));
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
                     .runs =
                         over_tasks(run_table, Included::successful_runs, &Cell::value)(group, series[winner]).runs});
            }
            table.rows.push_back(std::move(row));
        }
    }
    return table;
}

void add_group_scores(const RunTable& run_table, const std::vector<NamedGroup>& groups, Results& results) {
    auto table =
        run_table.table({.name = "scores-by-group",
                         .title = "Scores by group of tasks",
                         .caption = "Evaluation score in per cent, averaged over seeds and then over a group's tasks. "
                                    "A cell is empty where all of a method's runs on a task failed."},
                        false, {"Group", "Tasks in it", "Failed runs"}, run_table.series());
    Plot plot{.name = "scores-by-group",
              .title = "Scores by group, without failed runs",
              .y_label = "Mean evaluation score (%)"};
    for (const auto& series : run_table.series()) {
        plot.series.push_back({.label = series});
    }
    for (const auto& [name, group] : groups) {
        for (const auto included : {Included::successful_runs, Included::all_runs}) {
            table.rows.push_back(
                row_of(row_of(run_table.labels(group.front(), false),
                              {{.words = name},
                               {.words = std::to_string(group.size())},
                               {.words = included == Included::all_runs ? "counted" : "left out"}}),
                       summary_cells(run_table, group, over_tasks(run_table, included, &Cell::value), Better::higher)));
        }
        for (auto& bars : plot.series) {
            bars.x.push_back(static_cast<double>(plot.categories.size()));
            bars.y.push_back(over_tasks(run_table, Included::successful_runs, &Cell::value)(group, bars.label).value);
        }
        plot.categories.push_back(
            run_table.task_groups().size() > 1 ? name + ", " + run_table.phrase(group.front(), false) : name);
    }
    results.tables.push_back(std::move(table));
    results.plots.push_back(std::move(plot));
}

Table stability(const RunTable& run_table) {
    auto table =
        run_table.table({.name = "stability",
                         .title = "Stability",
                         .caption = "Each task's mean and SD over seeds, in per cent, averaged over tasks. A cell is "
                                    "empty where a task has too few runs to compute it."},
                        false, {"Figure"}, run_table.series());
    const std::vector<std::tuple<std::string, Summary, Better>> figures = {
        {"Runs that succeeded (%)", success_share(run_table), Better::higher},
        {"Mean without failed runs", over_tasks(run_table, Included::successful_runs, &Cell::value), Better::higher},
        {"SD without failed runs", over_tasks(run_table, Included::successful_runs, &Cell::deviation), Better::lower},
        {"Mean of all runs", over_tasks(run_table, Included::all_runs, &Cell::value), Better::higher},
        {"SD of all runs", over_tasks(run_table, Included::all_runs, &Cell::deviation), Better::lower}};
    for (const auto& group : run_table.task_groups()) {
        for (const auto& [name, summary, better] : figures) {
            table.rows.push_back(row_of(row_of(run_table.labels(group.front(), false), {{.words = name}}),
                                        summary_cells(run_table, group, summary, better)));
        }
    }
    return table;
}

Plot success_plot(const RunTable& run_table) {
    Plot plot{.name = "successful-runs", .title = "Runs that succeeded", .y_label = "Successful runs (%)"};
    const auto groups = run_table.task_groups();
    for (const auto& group : groups) {
        plot.categories.push_back(run_table.phrase(group.front(), false));
    }
    for (const auto& series : run_table.series()) {
        auto& bars = plot.series.emplace_back(PlotSeries{.label = series});
        for (const auto& group : groups) {
            bars.x.push_back(static_cast<double>(bars.x.size()));
            bars.y.push_back(success_share(run_table)(group, series).value);
        }
    }
    return plot;
}

} // namespace

void add_summary_tables(const RunTable& run_table, Results& results) {
    const auto first_own = results.tables.size();
    results.tables.push_back(stability(run_table));
    results.plots.push_back(success_plot(run_table));
    if (run_table.conditions().size() > 1) {
        const auto has_noise = [](const store::Condition& condition) { return condition.label_noise > 0; };
        const bool noisy = std::ranges::any_of(run_table.study().conditions, has_noise);
        results.tables.push_back(by_group(run_table,
                                          {.name = noisy ? "label-noise" : "mean-over-tasks",
                                           .title = noisy ? "Scores under label noise" : "Mean over tasks",
                                           .caption = "Evaluation score in per cent, averaged over seeds and then over "
                                                      "tasks. Failed runs are included."},
                                          over_tasks(run_table, Included::all_runs, &Cell::value), Better::higher));
    }
    const auto groups = named_groups(run_table);
    const bool grouped = groups.size() > run_table.task_groups().size();
    if (grouped) {
        add_group_scores(run_table, groups, results);
    }
    if (run_table.compares_over_tasks()) {
        add_rank_tables(run_table, results);
        std::vector<NamedGroup> unnamed;
        for (const auto& tasks : run_table.task_groups()) {
            unnamed.push_back({.conditions = tasks});
        }
        results.tables.push_back(wins(run_table, {.name = "wins", .title = "Wins"}, unnamed));
        if (grouped) {
            results.tables.push_back(
                wins(run_table, {.name = "wins-by-group", .title = "Wins by group of tasks"}, groups));
        }
    }
    for (Table& table : std::span(results.tables).subspan(first_own)) {
        table.caption += run_table.stand_in_note();
    }
}

} // namespace eigenscope::results
