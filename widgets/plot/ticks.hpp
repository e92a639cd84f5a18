#pragma once

#include "widgets/plot/figure.hpp"

#include <string>
#include <vector>

namespace eigenscope::widgets {

/// An interval of an axis. On a log axis, the limits are base-10 logarithms.
struct Range {
    double low = 0;
    double high = 1;

    double size() const { return high - low; }
    bool contains(double value) const { return value >= low && value <= high; }
};

struct Tick {
    /// In the units of Range.
    double position;
    std::string label;
};

/// Ticks at round values. `most` is an approximate limit on their number.
std::vector<Tick> ticks_of(const Axis& axis, Range range, int most);

/// Formats a value with four significant digits, and NaN as "–".
std::string number_text(double value);

} // namespace eigenscope::widgets
