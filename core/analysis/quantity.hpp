#pragma once

#include <fmt/format.h>

#include <limits>
#include <string>

namespace eigenscope::analysis {

enum class Better { higher, lower, neither };

/// How a loss, a score or a measure is named and read. Axes, tooltips, tables and help all take it from here.
struct QuantityInfo {
    /// The name in JSON, in `eigenscope values` and in saved figures, such as "gm_5".
    std::string name;
    /// The title on axes, such as "GM-5".
    std::string title;
    Better better = Better::neither;
    /// What the quantity is, how to read it, and how it can mislead.
    std::string meaning;
    /// The unit is empty for a pure number. A value with "%" is recorded as a fraction and shown in per cent.
    std::string unit;
    /// The range of the recorded values. Scores declare it.
    double least = -std::numeric_limits<double>::infinity();
    double most = std::numeric_limits<double>::infinity();

    double shown(double value) const { return unit == "%" ? 100 * value : value; }
    /// The largest possible difference between two values, in the units that are shown.
    double widest_difference() const { return shown(most - least); }
    /// Formats a score as "79.7", or as "0.412" if it is not in per cent.
    std::string score_text(double value) const {
        return fmt::format(fmt::runtime(unit == "%" ? "{:.1f}" : "{:#.3g}"), shown(value));
    }
    /// Whether the first value is strictly better than the second.
    bool beats(double first, double second) const { return better == Better::lower ? first < second : first > second; }
    /// The meaning, after a sentence that says whether higher or lower is better, if either is.
    std::string reading() const {
        return (better == Better::higher  ? "Higher is better. "
                : better == Better::lower ? "Lower is better. "
                                          : "") +
               meaning;
    }
    std::string label() const { return unit.empty() ? title : title + " (" + unit + ")"; }
};

} // namespace eigenscope::analysis
