#include "core/results/statistics/cells.hpp"

#include "core/analysis/stats/statistics.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace eigenscope::results {

Cell summary_cell(const std::vector<double>& values, std::vector<std::string> runs, int decimals) {
    return {.value = analysis::mean(values),
            .deviation = analysis::standard_deviation(values),
            .count = static_cast<int>(values.size()),
            .decimals = decimals,
            .runs = std::move(runs)};
}

bool has_biased_lead(const Cell& first, const Cell& second) {
    const auto leads_alone = [](const Cell& own, const Cell& other, std::size_t task) {
        const Better bias = own.parts.at(task).bias;
        return other.parts.at(task).bias == Better::neither && bias != Better::neither &&
               (bias == Better::higher ? own.value > other.value : own.value < other.value);
    };
    for (std::size_t task = 0; task < first.parts.size(); ++task) {
        if (leads_alone(first, second, task) || leads_alone(second, first, task)) {
            return true;
        }
    }
    return false;
}

analysis::Difference difference_of(const CellPart& first, const CellPart& second, bool with_rows) {
    std::array sides{first.sample, second.sample};
    const bool reads_rows = with_rows && first.read_rows;
    if (reads_rows) {
        sides[0].without_row = first.read_rows();
        sides[1].without_row = second.read_rows();
    }
    auto difference = analysis::difference_of(sides[0], sides[1]);
    if (reads_rows && (sides[0].without_row.empty() || sides[1].without_row.empty())) {
        // Two models tend to err on the same rows, so summing their variances gives a conservative interval.
        difference.row_variance = difference.shared_row_variance =
            first.unpaired_row_variance + second.unpaired_row_variance;
    }
    return difference;
}

analysis::Difference difference_of(const Cell& first, const Cell& second, bool with_rows) {
    std::vector<analysis::Difference> by_task;
    for (std::size_t task = 0; task < first.parts.size(); ++task) {
        const CellPart& own = first.parts[task];
        const CellPart& other = second.parts.at(task);
        // With one seed there is no interval for the rows to widen.
        by_task.push_back(
            difference_of(own, other, with_rows && own.sample.seeds.size() > 1 && other.sample.seeds.size() > 1));
    }
    analysis::Difference difference = analysis::mean_difference(by_task);
    difference.row_variance = has_biased_lead(first, second) ? NAN : difference.row_variance;
    return difference;
}

void mark_best(std::span<Cell> cells, Better better) {
    std::vector<Cell*> rivals;
    for (Cell& cell : cells) {
        if (!cell.parts.empty() && !std::isnan(cell.value)) {
            rivals.push_back(&cell);
        }
    }
    if (better == Better::neither || rivals.size() < 2) {
        return;
    }
    std::ranges::stable_sort(rivals, {},
                             [&](const Cell* cell) { return better == Better::higher ? cell->value : -cell->value; });
    // The best cell is picked after seeing all of them, so alpha is corrected for every pair (Bonferroni).
    const double alpha = analysis::significance / (static_cast<double>(rivals.size() * (rivals.size() - 1)) / 2);
    // A run that learned nothing keeps all of the pre-trained model, so a lead that rests on one does not count.
    const auto has_failed_run = [](const Cell* cell) {
        return std::ranges::any_of(cell->parts, &CellPart::has_failed_run);
    };
    while (!rivals.empty() && has_failed_run(rivals.back())) {
        rivals.pop_back();
    }
    if (rivals.size() < 2) {
        return;
    }
    const Cell& best = *rivals.back();
    const auto differs = [&](const Cell& cell, bool with_rows) {
        const auto [low, high] = difference_of(cell, best, with_rows).interval(alpha);
        return low > 0 || high < 0;
    };
    // As in a multiple range test, once a cell does not differ significantly from the best, no better cell is tested.
    // The rows' variance only widens an interval, so their files are read only if the seeds alone show a difference.
    const auto first_bold = std::ranges::find_if(
        rivals, [&](const Cell* cell) { return cell == &best || !differs(*cell, false) || !differs(*cell, true); });
    for (auto cell = rivals.begin(); cell != rivals.end(); ++cell) {
        (*cell)->tested = true;
        (*cell)->best = cell >= first_bold && first_bold != rivals.begin() && !has_failed_run(*cell);
    }
}

Cell mean_of_cells(const std::vector<Cell>& cells) {
    Cell mean;
    std::vector<double> values;
    for (const auto& cell : cells) {
        values.push_back(cell.value);
        mean.decimals = cell.decimals;
        std::ranges::copy(cell.parts, std::back_inserter(mean.parts));
        std::ranges::copy(cell.runs, std::back_inserter(mean.runs));
    }
    mean.value = analysis::mean(values);
    return mean;
}

std::vector<Cell> row_of(std::vector<Cell> labels, const std::vector<Cell>& results) {
    std::ranges::copy(results, std::back_inserter(labels));
    return labels;
}

} // namespace eigenscope::results
