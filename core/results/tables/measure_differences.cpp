// Each method's difference from the baseline in every measure but the two forms of RankMe.

#include "core/results/tables/difference_tables.hpp"

namespace eigenscope::results {

TableGroup declare_measure_differences() {
    const auto make = [](const RunTable& run_table, Table heading) {
        heading.caption = "Measures of the top layer's " + run_table.pooling_words() +
                          " vectors in each run's final model. Each confidence interval accounts for the variation "
                          "over both seeds and probe rows.";
        return differences_table(run_table, std::move(heading), [&](std::size_t condition) {
            return measure_comparisons(run_table, condition, {.stop = run_table.stop()});
        });
    };
    return {.tables = {{"differences-in-measures", "Measures that differ from", make, &RunTable::has_tests}},
            .question = Question::change,
            .speed = Speed::slow,
            .suits_embeddings = true};
}

} // namespace eigenscope::results
