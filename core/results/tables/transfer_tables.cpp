// What probes for other tasks can still read from the tuned encoders.

#include "core/results/statistics/ranks.hpp"
#include "core/results/statistics/stages.hpp"
#include "core/results/tables/table_group.hpp"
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

    Table captioned(Table heading, std::string_view opening = {}) const {
        heading.caption = fmt::format("{}The encoder tuned on a task is frozen, and {} its pooled vectors for another "
                                      "task. Scores are in per cent, by the other task's metric, failed runs included.",
                                      opening, head);
        return heading;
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

Table transfer_means(const TransferKind& kind, const RunTable& run_table, Table heading) {
    auto table = run_table.table(kind.captioned(std::move(heading)), true, {}, with_pretrained(run_table.series()));
    for (const auto condition : run_table.conditions()) {
        table.rows.push_back(
            row_of(run_table.labels(condition, true), means_over_other_tasks(run_table, kind, condition)));
    }
    return table;
}

Table transfer_matrix(const TransferKind& kind, const RunTable& run_table, Table heading) {
    std::vector<std::string> names;
    std::vector<StagedStatistic> columns;
    for (const auto& [task, metric] : run_table.study().probe_metrics) {
        names.push_back(fmt::format("{} ({})", task, metric_words(metric)));
        columns.push_back(transfer_score(kind, task, metric));
    }
    auto table = run_table.table(kind.captioned(std::move(heading)), true, {"Encoder"}, names);
    for (const auto condition : run_table.conditions()) {
        add_method_rows(run_table, condition, columns, table);
    }
    return table;
}

Table transfer_ranks(const TransferKind& kind, const RunTable& run_table, Table heading) {
    const auto tuned_means = [&](std::size_t condition) {
        auto cells = means_over_other_tasks(run_table, kind, condition);
        cells.erase(cells.begin());
        return cells;
    };
    return rank_table(
        run_table,
        kind.captioned(std::move(heading), fmt::format("Rank by the mean score on the other tasks, {} ", rank_legend)),
        tuned_means);
}

} // namespace

TableGroup declare_transfer_tables() {
    const auto probes = [](const RunTable& run_table) { return run_table.study().probe_metrics.size() > 1; };
    const auto ranks = [probes](const RunTable& run_table) {
        return probes(run_table) && run_table.compares_over_tasks();
    };
    TableGroup group{.question = Question::loss};
    for (const auto& kind : transfer_kinds) {
        const auto add = [&](std::string_view name, std::string_view title, auto make, auto applies) {
            group.tables.push_back({fmt::format("{}{}", name, kind.name), fmt::format("{}{}", title, kind.title),
                                    std::bind_front(make, kind), applies});
        };
        add("probing", "Probing, averaged over the other tasks", transfer_means, probes);
        add("probing-matrix", "Probing, task by task", transfer_matrix, probes);
        add("average-rank-probing", "Average rank by probing", transfer_ranks, ranks);
    }
    return group;
}

} // namespace eigenscope::results
