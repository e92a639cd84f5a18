// What fine-tuning did to the diversity of the representations.

#include "core/results/statistics/diversity.hpp"
#include "core/results/statistics/ranks.hpp"
#include "core/results/statistics/stages.hpp"
#include "core/results/tables/table_group.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace eigenscope::results {
namespace {

Table diversity_table(bool by_task, const RunTable& run_table, Table heading) {
    heading.caption = "Failed runs are included. " + diversity_caption(run_table);
    auto table = run_table.table(std::move(heading), by_task, {"Measure"}, with_pretrained(run_table.series()));
    auto groups = run_table.task_groups();
    if (by_task) {
        groups.clear();
        for (const auto condition : run_table.conditions()) {
            groups.push_back({condition});
        }
    }
    for (const std::string measure : tabulated_measures) {
        for (const auto& group : groups) {
            table.rows.push_back(row_of(
                row_of(run_table.labels(group.front(), by_task), {{.words = tabulated(measure).label()}}),
                mean_cells(run_table, group, {[&](Stage stage) { return diversity_of(run_table, measure, stage); }})));
        }
    }
    return table;
}

Table diversity_ranks(const RunTable& run_table, Table heading) {
    heading.caption = fmt::format("Rank by each measure's mean, failed runs included, {} {}", rank_legend,
                                  diversity_caption(run_table));
    auto table = run_table.table(std::move(heading), false, {"Measure"}, run_table.series());
    for (const auto& group : run_table.task_groups()) {
        for (const std::string measure : tabulated_measures) {
            if (tabulated(measure).better == Better::neither) {
                continue;
            }
            const auto cells = [&](std::size_t condition) {
                return run_table.cells(condition, diversity_of(run_table, measure, Stage::tuned));
            };
            table.rows.push_back(
                row_of(row_of(run_table.labels(group.front(), false), {{.words = tabulated(measure).label()}}),
                       rank_cells(run_table, group, cells, tabulated(measure).better)));
        }
    }
    return table;
}

} // namespace

TableGroup declare_diversity_tables() {
    const auto has_several_tasks = [](const RunTable& run_table) {
        return run_table.task_groups().size() < run_table.conditions().size();
    };
    return {.tables = {{"diversity", "Diversity, averaged over tasks", std::bind_front(diversity_table, false),
                        has_several_tasks},
                       {"diversity-by-task", "Diversity by task", std::bind_front(diversity_table, true)},
                       {"average-rank-diversity", "Average rank by diversity", diversity_ranks,
                        &RunTable::compares_over_tasks}},
            .question = Question::papers};
}

} // namespace eigenscope::results
