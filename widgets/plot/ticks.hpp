#pragma once

#include "widgets/plot/figure.hpp"

#include <string>
#include <vector>

namespace eigenscope::widgets {

/// A stretch of an axis. On a log axis it is in powers of ten.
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

/// Round values, about `most` of them at most.
std::vector<Tick> ticks_of(const Axis& axis, Range range, int most);

/// Four significant digits; "–" for NaN.
std::string number_text(double value);

} // namespace eigenscope::widgets
