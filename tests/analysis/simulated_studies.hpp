#pragma once

// How often the test of differences reports a significant one, on simulated studies whose truth is known.

#include <array>
#include <cstddef>
#include <string_view>

namespace eigenscope::test {

/// A run gets a row right if a sum of normal terms is above 0. Each field is one term's standard deviation.
struct Scenario {
    std::string_view name;
    /// The effect of a run, which is the same on all rows.
    double run;
    /// The effect of a method on one row, which is the same in every seed.
    double method_by_row;
    /// The effect of a run on one row.
    double run_by_row;
    /// The share of runs that end at chance.
    double failures = 0;
};

inline constexpr std::array<Scenario, 5> scenarios{{{"typical", 0.03, 0.15, 0.3},
                                                    {"seeds matter", 0.15, 0, 0.1},
                                                    {"rows matter", 0, 0.5, 0.02},
                                                    {"both matter", 0.1, 0.5, 0.5},
                                                    {"a fifth fail", 0.03, 0.15, 0.3, 0.2}}};

struct SimulatedStudy {
    Scenario scenario;
    std::size_t seeds;
    std::size_t rows = 500;
    /// The number of methods besides the baseline. The baseline's accuracy is 0.8 unless its run fails.
    std::size_t methods = 1;
    /// Each method's true accuracy minus the baseline's.
    double gain = 0;
};

/// The share of `studies` in which any method differs significantly from the baseline.
double share_significant(const SimulatedStudy& study, int studies);

} // namespace eigenscope::test
