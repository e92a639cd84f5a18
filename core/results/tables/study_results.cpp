#include "core/results/tables/study_results.hpp"

#include "core/results/runs/run_origin.hpp"
#include "core/results/tables/run_table.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace eigenscope::results {
namespace {

/// Adds the notes on selection bias and on bold to the caption, and frees the data that only the significance tests
/// needed.
void finish_table(Table& table, const RunTable& run_table) {
    auto cells = table.rows | std::views::join;
    std::set<std::string> runs;
    std::ranges::for_each(cells, [&](const Cell& cell) { runs.insert(cell.runs.begin(), cell.runs.end()); });
    table.caption += selection_bias_note(*run_table.source().contents, run_table.study(), runs);
    if (std::ranges::any_of(cells, &Cell::tested)) {
        table.caption +=
            std::ranges::any_of(cells, &Cell::best)
                ? " Bold marks the best method and those not significantly different from it (p ≥ 0.05, "
                  "Bonferroni-corrected over all pairs of methods). Where no method differs significantly from the "
                  "best, none is bold."
                : " No method differs significantly from the best (p ≥ 0.05, Bonferroni-corrected over all pairs of "
                  "methods), so none is bold.";
    }
    std::ranges::for_each(cells, [](Cell& cell) { cell.parts.clear(); });
}

Results finished(Results results, const RunTable& run_table) {
    std::ranges::for_each(results.tables, [&](Table& table) { finish_table(table, run_table); });
    results.problems.assign(run_table.problems().begin(), run_table.problems().end());
    // A table without any number is dropped.
    std::erase_if(results.tables, [](const Table& table) {
        return std::ranges::none_of(table.rows, [](const auto& row) {
            return std::ranges::any_of(row, [](const Cell& cell) { return !std::isnan(cell.value); });
        });
    });
    return results;
}

} // namespace

std::optional<Table> comparison_of(const Source& source) {
    Results results;
    if (const RunTable run_table(source); !run_table.conditions().empty()) {
        add_comparison(run_table, results);
        finish_table(results.tables.front(), run_table);
    }
    return results.tables.empty() ? std::nullopt : std::optional(std::move(results.tables.front()));
}

Results results_of(const Source& source, const Progress& progress) {
    Results results;
    const RunTable run_table(source, progress.stop);
    if (run_table.is_of_embeddings()) {
        add_comparison(run_table, results);
    } else if (!run_table.conditions().empty()) {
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
    return finished(std::move(results), run_table);
}

Results detailed_results_of(const Source& source, const Progress& progress) {
    Results results;
    const RunTable run_table(source, progress.stop);
    if (!run_table.conditions().empty()) {
        add_difference_tables(run_table, results);
        add_class_tables(run_table, results);
        add_measure_differences(run_table, results, progress);
    }
    return finished(std::move(results), run_table);
}

} // namespace eigenscope::results
