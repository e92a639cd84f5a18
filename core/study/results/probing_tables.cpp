// What probes for other tasks can still read from the tuned encoders.

#include "core/study/results/names.hpp"
#include "core/study/results/ranks.hpp"
#include "core/study/results/stages.hpp"

#include <fmt/format.h>

#include <array>

namespace eigenscope::study {
namespace {

/// One way of fitting the linear head.
struct ProbeKind {
    /// What its tables' names and titles end with.
    std::string_view name;
    std::string_view title;
    std::string_view head;
    std::map<std::string, store::ProbeScores> store::RunRecord::* scores;

    Table heading(std::string_view table, std::string_view subject, std::string_view more = {}) const {
        return {.name = fmt::format("{}{}", table, name),
                .title = fmt::format("{}{}", subject, title),
                .caption = fmt::format("{}The encoder tuned on a task is frozen, and {} its [CLS] vectors on another "
                                       "task. Scores are in per cent, by that task's metric, failed runs included.",
                                       more, head)};
    }
};

constexpr auto probe_kinds = std::to_array<ProbeKind>(
    {{"", "", "a logistic regression is fitted to", &store::RunRecord::probes},
     {"-trained", " (trained layer)", "a linear layer is trained, with the study's optimiser settings, on",
      &store::RunRecord::trained_probes}});

StagedQuantity probe_score(const ProbeKind& kind, const std::string& task, const std::string& metric) {
    return [=](Stage stage) {
        return Quantity{[=](const store::RunRecord& run, const store::Condition&) {
            const auto& probes = run.*kind.scores;
            if (!probes.contains(task)) {
                return store::undefined;
            }
            return 100 * (stage == Stage::tuned ? probes.at(task).tuned : probes.at(task).pretrained).at(metric);
        }};
    };
}

/// For the pre-trained model and then each series.
std::vector<Cell> means_over_other_tasks(const Sheet& sheet, const ProbeKind& kind, std::size_t condition) {
    std::vector<StagedQuantity> probes;
    for (const auto& [task, metric] : sheet.study().probe_metrics) {
        if (task != sheet.study().conditions[condition].task) {
            probes.push_back(probe_score(kind, task, metric));
        }
    }
    return mean_cells(sheet, {condition}, probes);
}

Table probing_means(const Sheet& sheet, const ProbeKind& kind) {
    auto table = sheet.table(kind.heading("probing", "Probing, averaged over the other tasks"), true, {},
                             with_pretrained(sheet.series()));
    for (const auto condition : sheet.conditions()) {
        table.rows.push_back(row_of(sheet.labels(condition, true), means_over_other_tasks(sheet, kind, condition)));
    }
    return table;
}

Table probing_matrix(const Sheet& sheet, const ProbeKind& kind) {
    std::vector<std::string> names;
    std::vector<StagedQuantity> columns;
    for (const auto& [task, metric] : sheet.study().probe_metrics) {
        names.push_back(fmt::format("{} ({})", task, metric_words(metric)));
        columns.push_back(probe_score(kind, task, metric));
    }
    auto table = sheet.table(kind.heading("probing-matrix", "Probing, task by task"), true, {"Encoder"}, names);
    for (const auto condition : sheet.conditions()) {
        add_method_rows(sheet, condition, columns, table);
    }
    return table;
}

Table probing_ranks(const Sheet& sheet, const ProbeKind& kind) {
    const auto tuned_means = [&](std::size_t condition) {
        auto cells = means_over_other_tasks(sheet, kind, condition);
        cells.erase(cells.begin());
        return cells;
    };
    return rank_table(sheet,
                      kind.heading("average-rank-probing", "Average rank by probing",
                                   fmt::format("Rank by the mean score on the other tasks, {} ", rank_legend)),
                      tuned_means);
}

} // namespace

void add_probing_tables(const Sheet& sheet, Results& results) {
    if (sheet.study().probe_metrics.size() < 2) {
        return;
    }
    for (const auto& kind : probe_kinds) {
        results.tables.push_back(probing_means(sheet, kind));
        results.tables.push_back(probing_matrix(sheet, kind));
        if (sheet.compares_over_tasks()) {
            results.tables.push_back(probing_ranks(sheet, kind));
        }
    }
}

} // namespace eigenscope::study
