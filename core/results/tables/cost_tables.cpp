// Tables of the cost of training.

#include "core/results/tables/table_group.hpp"

namespace eigenscope::results {
namespace {

Table training_time(const RunTable& run_table, Table heading) {
    const auto seconds = [](const Member& member) {
        return member.run().training_tokens > 0 ? member.run().training_seconds : store::undefined;
    };
    heading.caption =
        fmt::format("Seconds spent on updates: {}. This includes precomputation, even where it was cached, and "
                    "excludes snapshots. Times are comparable only on the same machine under the same load.",
                    cell_legend);
    return run_table.pivot(std::move(heading), {.read = seconds, .better = Better::lower});
}

Table trainable_parameters(const RunTable& run_table, Table heading) {
    const auto trainable = [](const Member& member) {
        return member.run().trainable_parameters > 0 ? static_cast<double>(member.run().trainable_parameters)
                                                     : store::undefined;
    };
    heading.caption = "The number of parameters that each method trains, including the head and any that the method "
                      "adds, such as REPINA-MLP's network.";
    auto table = run_table.table(std::move(heading), true, {}, run_table.series());
    for (const auto condition : run_table.conditions()) {
        auto cells = run_table.cells(condition, {.read = trainable, .better = Better::neither, .decimals = 0});
        // The count is the same for every seed, so it is shown without an SD or a number of runs.
        std::ranges::transform(cells, cells.begin(), [](const Cell& cell) { return mean_of_cells({cell}); });
        table.rows.push_back(row_of(run_table.labels(condition, true), cells));
    }
    return table;
}

} // namespace

TableGroup declare_cost_tables() {
    return {.tables = {{"wall-time", "Training time", training_time},
                       {"trainable-parameters", "Trainable parameters", trainable_parameters}},
            .question = Question::cost};
}

} // namespace eigenscope::results
