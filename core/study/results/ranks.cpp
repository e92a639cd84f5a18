#include "core/study/results/ranks.hpp"

#include "core/analysis/statistics.hpp"

#include <algorithm>
#include <cmath>

namespace eigenscope::study {

std::vector<std::vector<Cell>> complete_standings(const std::vector<std::size_t>& conditions,
                                                  const Standings& standings) {
    std::vector<std::vector<Cell>> tasks;
    for (const auto condition : conditions) {
        if (auto cells = standings(condition);
            std::ranges::none_of(cells, [](const Cell& cell) { return std::isnan(cell.value); })) {
            tasks.push_back(std::move(cells));
        }
    }
    return tasks;
}

std::vector<Cell> rank_cells(const Sheet& sheet, const std::vector<std::size_t>& conditions, const Standings& standings,
                             Better better) {
    std::vector ranks(sheet.series().size(), Cell{.decimals = 2});
    std::vector<std::vector<double>> scores;
    for (const auto& task : complete_standings(conditions, standings)) {
        auto& values = scores.emplace_back();
        for (std::size_t series = 0; series < task.size(); ++series) {
            values.push_back(better == Better::lower ? -task[series].value : task[series].value);
            std::ranges::copy(task[series].runs, std::back_inserter(ranks[series].runs));
        }
    }
    for (std::size_t series = 0; const double rank : analysis::average_ranks(scores)) {
        ranks[series++].value = rank;
    }
    mark_best(ranks, Better::lower);
    return ranks;
}

Table rank_table(const Sheet& sheet, Table heading, const Standings& standings) {
    auto table = sheet.table(std::move(heading), false, {}, sheet.series());
    for (const auto& group : sheet.task_groups()) {
        table.rows.push_back(row_of(sheet.labels(group.front(), false), rank_cells(sheet, group, standings)));
    }
    return table;
}

} // namespace eigenscope::study
