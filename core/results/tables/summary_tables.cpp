// Tables that summarise the scores over tasks.

#include "core/analysis/stats/statistics.hpp"
#include "core/results/statistics/ranks.hpp"
#include "core/results/tables/table_group.hpp"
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

Table mean_over_tasks(const RunTable& run_table, Table heading) {
    heading.caption =
        "Evaluation score in per cent, averaged over seeds and then over tasks. Failed runs are included.";
    auto table = run_table.table(std::move(heading), false, {}, run_table.series());
    const Summary mean = over_tasks(run_table, Included::all_runs, &Cell::value);
    for (const auto& group : run_table.task_groups()) {
        table.rows.push_back(
            row_of(run_table.labels(group.front(), false), summary_cells(run_table, group, mean, Better::higher)));
    }
    return table;
}

Table ranks_without_failures(const RunTable& run_table, Table heading) {
    heading.caption =
        fmt::format("Rank by mean score without failed runs, {} A method whose runs all failed is last.", rank_legend);
    return rank_table(run_table, std::move(heading), without_failed_runs(run_table));
}

Table ranks_of_all_runs(const RunTable& run_table, Table heading) {
    heading.caption = fmt::format("Rank by the mean score of all runs, failed ones included, {}", rank_legend);
    return rank_table(run_table, std::move(heading),
                      [&](std::size_t condition) { return run_table.cells(condition, per_cent_score()); });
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

bool has_named_groups(const RunTable& run_table) {
    return named_groups(run_table).size() > run_table.task_groups().size();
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

Table wins_over_all_tasks(const RunTable& run_table, Table heading) {
    std::vector<NamedGroup> unnamed;
    for (const auto& tasks : run_table.task_groups()) {
        unnamed.push_back({.conditions = tasks});
    }
    return wins(run_table, std::move(heading), unnamed);
}

Table wins_by_group(const RunTable& run_table, Table heading) {
    return wins(run_table, std::move(heading), named_groups(run_table));
}

Table group_scores(const RunTable& run_table, Table heading) {
    heading.caption = "Evaluation score in per cent, averaged over seeds and then over a group's tasks. "
                      "A cell is empty where all of a method's runs on a task failed.";
    auto table =
        run_table.table(std::move(heading), false, {"Group", "Tasks in it", "Failed runs"}, run_table.series());
    for (const auto& [name, group] : named_groups(run_table)) {
        for (const auto included : {Included::successful_runs, Included::all_runs}) {
            table.rows.push_back(
                row_of(row_of(run_table.labels(group.front(), false),
                              {{.words = name},
                               {.words = std::to_string(group.size())},
                               {.words = included == Included::all_runs ? "counted" : "left out"}}),
                       summary_cells(run_table, group, over_tasks(run_table, included, &Cell::value), Better::higher)));
        }
    }
    return table;
}

/// A bar for each series and each of the groups, whose names label the axis.
Panel group_bars(const RunTable& run_table, Panel panel, const std::vector<NamedGroup>& groups,
                 const Summary& summary) {
    std::ranges::transform(groups, std::back_inserter(panel.x.categories), &NamedGroup::name);
    for (const auto& series : run_table.series()) {
        auto& bars = panel.series.emplace_back(Series{.key = {series}});
        for (const NamedGroup& group : groups) {
            bars.x.push_back(static_cast<double>(bars.x.size()));
            bars.y.push_back(summary(group.conditions, series).value);
        }
    }
    return panel;
}

std::vector<SummaryFigure> group_score_figure(const RunTable& run_table, const std::string& name) {
    if (!has_named_groups(run_table)) {
        return {};
    }
    auto groups = named_groups(run_table);
    for (NamedGroup& group : groups) {
        group.name +=
            run_table.task_groups().size() > 1 ? ", " + run_table.phrase(group.conditions.front(), false) : "";
    }
    const Panel panel{.note = "Scores by group, without failed runs", .y = {.label = "Mean evaluation score (%)"}};
    return {
        {name, group_bars(run_table, panel, groups, over_tasks(run_table, Included::successful_runs, &Cell::value))}};
}

Table stability(const RunTable& run_table, Table heading) {
    heading.caption = "Each task's mean and SD over seeds, in per cent, averaged over tasks. A cell is "
                      "empty where a task has too few runs to compute it.";
    auto table = run_table.table(std::move(heading), false, {"Figure"}, run_table.series());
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

std::vector<SummaryFigure> success_figure(const RunTable& run_table, const std::string& name) {
    std::vector<NamedGroup> groups;
    for (const auto& tasks : run_table.task_groups()) {
        groups.push_back({run_table.phrase(tasks.front(), false), tasks});
    }
    const Panel panel{.note = "Runs that succeeded", .y = {.label = "Successful runs (%)"}};
    return {{name, group_bars(run_table, panel, groups, success_share(run_table))}};
}

/// Whether the study has several conditions, and has label noise or lacks it as `noisy` says.
bool has_mean_over_tasks(bool noisy, const RunTable& run_table) {
    const auto has_noise = [](const store::Condition& condition) { return condition.label_noise > 0; };
    return run_table.conditions().size() > 1 && std::ranges::any_of(run_table.study().conditions, has_noise) == noisy;
}

} // namespace

TableGroup declare_summary_tables() {
    const auto compares_groups = [](const RunTable& run_table) {
        return run_table.compares_over_tasks() && has_named_groups(run_table);
    };
    TableGroup group{
        .tables = {{"stability", "Stability", stability},
                   {"label-noise", "Scores under label noise", mean_over_tasks,
                    std::bind_front(has_mean_over_tasks, true)},
                   {"mean-over-tasks", "Mean over tasks", mean_over_tasks, std::bind_front(has_mean_over_tasks, false)},
                   {"scores-by-group", "Scores by group of tasks", group_scores, has_named_groups},
                   {"average-rank", "Average rank", ranks_without_failures, &RunTable::compares_over_tasks},
                   {"average-rank-all-runs", "Average rank with failed runs", ranks_of_all_runs,
                    &RunTable::compares_over_tasks},
                   {"wins", "Wins", wins_over_all_tasks, &RunTable::compares_over_tasks},
                   {"wins-by-group", "Wins by group of tasks", wins_by_group, compares_groups}},
        .figures = {{.name = "successful-runs", .make = success_figure},
                    {.name = "scores-by-group", .make = group_score_figure, .shows_scores = true}},
        .question = Question::papers};
    // All these tables use a metric in per cent in place of a task's own metric that is not.
    for (TableMaker& maker : group.tables) {
        maker.make = [make = maker.make](const RunTable& run_table, Table heading) {
            Table table = make(run_table, std::move(heading));
            table.caption += run_table.stand_in_note();
            return table;
        };
    }
    return group;
}

} // namespace eigenscope::results
