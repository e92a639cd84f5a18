#include "core/results/statistics/ranks.hpp"

#include "core/analysis/stats/statistics.hpp"

#include <algorithm>
#include <cmath>

namespace eigenscope::results {

std::vector<std::vector<Cell>> complete_conditions(const std::vector<std::size_t>& conditions,
                                                   const CellsBySeries& cells_in) {
    std::vector<std::vector<Cell>> tasks;
    for (const auto condition : conditions) {
        if (auto cells = cells_in(condition);
            std::ranges::none_of(cells, [](const Cell& cell) { return std::isnan(cell.value); })) {
            tasks.push_back(std::move(cells));
        }
    }
    return tasks;
}

std::vector<Cell> rank_cells(const RunTable& run_table, const std::vector<std::size_t>& conditions,
                             const CellsBySeries& cells_in, Better better) {
    std::vector ranks(run_table.series().size(), Cell{.decimals = 2});
    std::vector<std::vector<double>> scores;
    for (const auto& task : complete_conditions(conditions, cells_in)) {
        auto& values = scores.emplace_back();
        for (std::size_t series = 0; series < task.size(); ++series) {
            values.push_back(better == Better::lower ? -task[series].value : task[series].value);
            std::ranges::copy(task[series].runs, std::back_inserter(ranks[series].runs));
        }
    }
    for (std::size_t series = 0; const double rank : analysis::average_ranks(scores)) {
        ranks[series++].value = rank;
    }
    return ranks;
}

Table rank_table(const RunTable& run_table, Table heading, const CellsBySeries& cells_in) {
    auto table = run_table.table(std::move(heading), false, {}, run_table.series());
    for (const auto& group : run_table.task_groups()) {
        table.rows.push_back(row_of(run_table.labels(group.front(), false), rank_cells(run_table, group, cells_in)));
    }
    return table;
}

} // namespace eigenscope::results
