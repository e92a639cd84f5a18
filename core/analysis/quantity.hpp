#pragma once

#include <fmt/format.h>

#include <limits>
#include <string>

namespace eigenscope::analysis {

enum class Better { higher, lower, neither };

/// How a loss, a score or a measure is named and read. Axes, tooltips, tables and help all take it from here.
struct QuantityInfo {
    /// In JSON, `eigenscope values` and saved figures: "gm_5".
    std::string name;
    /// On axes: "GM-5".
    std::string title;
    Better better = Better::neither;
    /// How to read it, and how it can mislead.
    std::string meaning;
    /// Empty for a pure number. With "%", it is recorded as a fraction and shown in per cent.
    std::string unit;
    /// The values that it can take, as recorded. Declared for scores.
    double least = -std::numeric_limits<double>::infinity();
    double most = std::numeric_limits<double>::infinity();

    double shown(double value) const { return unit == "%" ? 100 * value : value; }
    /// The most by which two values can differ, as shown.
    double widest_difference() const { return shown(most - least); }
    /// Of a score: "79.7", or "0.412" for one that is not in per cent.
    std::string score_text(double value) const {
        return fmt::format(fmt::runtime(unit == "%" ? "{:.1f}" : "{:#.3g}"), shown(value));
    }
    /// Whether the first value is strictly better than the second.
    bool beats(double first, double second) const { return better == Better::lower ? first < second : first > second; }
    /// Which way is better, if either is, and then the meaning.
    std::string reading() const {
        return (better == Better::higher  ? "Higher is better. "
                : better == Better::lower ? "Lower is better. "
                                          : "") +
               meaning;
    }
    std::string label() const { return unit.empty() ? title : title + " (" + unit + ")"; }
};

} // namespace eigenscope::analysis
