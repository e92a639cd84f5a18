#include "core/results/tables/study_results.hpp"

#include "core/results/tables/run_table.hpp"

#include <algorithm>
#include <cmath>

namespace eigenscope::results {

std::optional<Table> comparison_of(const Source& source) {
    Results results;
    if (const RunTable run_table(source); !run_table.conditions().empty()) {
        add_comparison(run_table, results);
    }
    return results.tables.empty() ? std::nullopt : std::optional(std::move(results.tables.front()));
}

Results results_of(const Source& source) {
    Results results;
    const RunTable run_table(source);
    if (!run_table.conditions().empty()) {
        add_comparison(run_table, results);
        add_score_tables(run_table, results);
        add_summary_tables(run_table, results);
        add_representation_tables(run_table, results);
        add_transfer_tables(run_table, results);
        add_retention_tables(run_table, results);
        add_cost_tables(run_table, results);
        add_plots(run_table, results);

        Results robustness;
        add_decoupling_tables(run_table, robustness);
        add_challenge_tables(run_table, robustness);
        add_similarity_tables(run_table, robustness);
        for (auto& table : robustness.tables) {
            results.tables.emplace_back(std::move(table)).topic = Topic::robustness;
        }
        for (auto& plot : robustness.plots) {
            results.plots.emplace_back(std::move(plot)).topic = Topic::robustness;
        }
    }
    results.problems.assign(run_table.problems().begin(), run_table.problems().end());
    // A table of labels and dashes says nothing.
    std::erase_if(results.tables, [](const Table& table) {
        return std::ranges::none_of(table.rows, [](const auto& row) {
            return std::ranges::any_of(row, [](const Cell& cell) { return !std::isnan(cell.value); });
        });
    });
    return results;
}

} // namespace eigenscope::results
