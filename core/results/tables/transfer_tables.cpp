// What probes for other tasks can still read from the tuned encoders.

#include "core/results/tables/ranks.hpp"
#include "core/results/tables/stages.hpp"
#include "core/results/wording/names.hpp"

#include <fmt/format.h>

#include <array>

namespace eigenscope::results {
namespace {

/// One way of fitting the linear head.
struct TransferKind {
    /// The suffixes of the tables' names and titles.
    std::string_view name;
    std::string_view title;
    std::string_view head;
    std::string_view variant;

    Table heading(std::string_view table, std::string_view subject, std::string_view more = {}) const {
        return {.name = fmt::format("{}{}", table, name),
                .title = fmt::format("{}{}", subject, title),
                .caption = fmt::format(
                    "{}The encoder tuned on a task is frozen, and {} its pooled vectors for another task. Scores are "
                    "in per cent, by the other task's metric, failed runs included.",
                    more, head)};
    }
};

constexpr auto transfer_kinds =
    std::to_array<TransferKind>({{"", "", "a logistic regression is fitted to", ""},
                                 {"-trained", " (trained layer)",
                                  "a linear layer is trained, with the study's optimiser settings, on", "trained"}});

StagedStatistic transfer_score(const TransferKind& kind, const std::string& task, const std::string& metric) {
    return [=](Stage stage) { return transfer_on(task, metric, stage, std::string(kind.variant)); };
}

/// The mean probing score on the other tasks, for the pre-trained model and then each series.
std::vector<Cell> means_over_other_tasks(const RunTable& run_table, const TransferKind& kind, std::size_t condition) {
    std::vector<StagedStatistic> probes;
    for (const auto& [task, metric] : run_table.study().probe_metrics) {
        if (task != run_table.study().conditions[condition].task) {
            probes.push_back(transfer_score(kind, task, metric));
        }
    }
    return mean_cells(run_table, {condition}, probes);
}

Table transfer_means(const RunTable& run_table, const TransferKind& kind) {
    auto table = run_table.table(kind.heading("probing", "Probing, averaged over the other tasks"), true, {},
                                 with_pretrained(run_table.series()));
    for (const auto condition : run_table.conditions()) {
        table.rows.push_back(
            row_of(run_table.labels(condition, true), means_over_other_tasks(run_table, kind, condition)));
    }
    return table;
}

Table transfer_matrix(const RunTable& run_table, const TransferKind& kind) {
    std::vector<std::string> names;
    std::vector<StagedStatistic> columns;
    for (const auto& [task, metric] : run_table.study().probe_metrics) {
        names.push_back(fmt::format("{} ({})", task, metric_words(metric)));
        columns.push_back(transfer_score(kind, task, metric));
    }
    auto table = run_table.table(kind.heading("probing-matrix", "Probing, task by task"), true, {"Encoder"}, names);
    for (const auto condition : run_table.conditions()) {
        add_method_rows(run_table, condition, columns, table);
    }
    return table;
}

Table transfer_ranks(const RunTable& run_table, const TransferKind& kind) {
    const auto tuned_means = [&](std::size_t condition) {
        auto cells = means_over_other_tasks(run_table, kind, condition);
        cells.erase(cells.begin());
        return cells;
    };
    return rank_table(run_table,
                      kind.heading("average-rank-probing", "Average rank by probing",
                                   fmt::format("Rank by the mean score on the other tasks, {} ", rank_legend)),
                      tuned_means);
}

} // namespace

void add_transfer_tables(const RunTable& run_table, Results& results) {
    if (run_table.study().probe_metrics.size() < 2) {
        return;
    }
    for (const auto& kind : transfer_kinds) {
        results.tables.push_back(transfer_means(run_table, kind));
        results.tables.push_back(transfer_matrix(run_table, kind));
        if (run_table.compares_over_tasks()) {
            results.tables.push_back(transfer_ranks(run_table, kind));
        }
    }
}

} // namespace eigenscope::results
