#include "core/results/statistics/stages.hpp"

#include <algorithm>

namespace eigenscope::results {
namespace {

/// The pre-trained model's value, which every run of the condition records alike.
Cell pretrained_cell(const RunTable& run_table, std::size_t condition, const Statistic& statistic) {
    for (const auto& series : run_table.series()) {
        if (const Cell cell = run_table.cell(condition, series, statistic); cell.count > 0) {
            return {.value = cell.value, .decimals = cell.decimals};
        }
    }
    return {};
}

} // namespace

std::vector<std::string> with_pretrained(std::vector<std::string> series) {
    series.insert(series.begin(), "Pre-trained");
    return series;
}

std::vector<Cell> mean_cells(const RunTable& run_table, const std::vector<std::size_t>& conditions,
                             const std::vector<StagedStatistic>& variants) {
    std::vector<std::vector<Cell>> columns(run_table.series().size() + 1);
    for (const auto condition : conditions) {
        for (const auto& statistic : variants) {
            const auto row = row_of({pretrained_cell(run_table, condition, statistic(Stage::pretrained))},
                                    run_table.cells(condition, statistic(Stage::tuned)));
            for (std::size_t column = 0; column < row.size(); ++column) {
                columns[column].push_back(row[column]);
            }
        }
    }
    std::vector<Cell> means;
    means.reserve(columns.size());
    for (const auto& column : columns) {
        means.push_back(column.size() == 1 ? column.front() : mean_of_cells(column));
    }
    const Statistic tuned = variants.front()(Stage::tuned);
    mark_best(std::span(means).subspan(1), run_table.direction(conditions.front(), tuned));
    return means;
}

void add_method_rows(const RunTable& run_table, std::size_t condition, const std::vector<StagedStatistic>& columns,
                     Table& table) {
    const auto first_row = table.rows.size();
    for (const auto& name : with_pretrained(run_table.series())) {
        table.rows.push_back(row_of(run_table.labels(condition, true), {{.words = name}}));
    }
    for (const auto& column : columns) {
        const auto cells = mean_cells(run_table, {condition}, {column});
        for (std::size_t row = 0; row < cells.size(); ++row) {
            table.rows[first_row + row].push_back(cells[row]);
        }
    }
    // Drop the row of any series that has not run in this condition.
    for (auto series = run_table.series().size(); series > 0; --series) {
        if (run_table.runs(condition, run_table.series()[series - 1]).empty()) {
            table.rows.erase(table.rows.begin() + static_cast<std::ptrdiff_t>(first_row + series));
        }
    }
}

} // namespace eigenscope::results
