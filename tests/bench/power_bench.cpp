// Prints the false positive rate and the power of the test of differences, as a Markdown table.

#include "tests/analysis/simulated_studies.hpp"

#include <fmt/format.h>

int main() {
    using namespace eigenscope::test;
    constexpr int studies = 4000;
    fmt::print("| Scenario | Seeds | No difference | The same, any of 6 methods | 2 points | 5 points |\n");
    for (const Scenario& scenario : scenarios) {
        for (const std::size_t seeds : {3, 5, 10}) {
            fmt::print("| {} | {} |", scenario.name, seeds);
            for (const SimulatedStudy& study : {SimulatedStudy{scenario, seeds},
                                                {.scenario = scenario, .seeds = seeds, .methods = 6},
                                                {.scenario = scenario, .seeds = seeds, .gain = 0.02},
                                                {.scenario = scenario, .seeds = seeds, .gain = 0.05}}) {
                fmt::print(" {:.1f} |", 100 * share_significant(study, studies));
            }
            fmt::print("\n");
        }
    }
}
