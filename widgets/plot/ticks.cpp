#include "widgets/plot/ticks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace eigenscope::widgets {
namespace {

double round_step(double at_least) {
    const double power = std::pow(10, std::floor(std::log10(at_least)));
    for (const double factor : {1, 2, 5}) {
        if (factor * power >= at_least) {
            return factor * power;
        }
    }
    return 10 * power;
}

/// `size` decides the unit, and `step` the decimals, so that the ticks of one axis share them.
std::string tick_label(double value, double size, double step) {
    const char* sign = value < 0 ? "−" : "";
    value = std::abs(value);
    if (value == 0) {
        return "0";
    }
    if (size >= 1e9 || size < 1e-3) {
        const int exponent = std::floor(std::log10(value) + 1e-9);
        return fmt::format("{}{:.6g}e{}{}", sign, value / std::pow(10, exponent), exponent < 0 ? "−" : "",
                           std::abs(exponent));
    }
    const auto [unit, suffix] = size >= 1e6   ? std::pair(1e6, "M")
                                : size >= 1e4 ? std::pair(1e3, "k")
                                              : std::pair(1.0, "");
    const int decimals = std::max(0.0, -std::floor(std::log10(step / unit) + 1e-9));
    return fmt::format("{}{:.{}f}{}", sign, value / unit, decimals, suffix);
}

std::vector<Tick> linear_ticks(Range range, int most, bool whole) {
    const double step = std::max(round_step(range.size() / most), whole ? 1.0 : 0.0);
    const double size = std::max(std::abs(range.low), std::abs(range.high));
    const double first = std::ceil(range.low / step - 1e-9);
    std::vector<Tick> ticks;
    for (int index = 0; index <= most + 1 && (first + index) * step <= range.high + 1e-9 * step; ++index) {
        ticks.push_back({(first + index) * step, tick_label((first + index) * step, size, step)});
    }
    return ticks;
}

std::vector<Tick> log_ticks(Range range, int most) {
    if (range.size() < 0.9) {
        std::vector<Tick> ticks = linear_ticks({std::pow(10, range.low), std::pow(10, range.high)}, most, false);
        for (Tick& tick : ticks) {
            tick.position = std::log10(tick.position);
        }
        return ticks;
    }
    std::vector<double> factors{1};
    if (range.size() * 3 <= most) {
        factors = {1, 2, 5};
    } else if (range.size() < 2) {
        factors = {1, 3};
    }
    const int stride = std::ceil(range.size() / most);
    std::vector<Tick> ticks;
    for (int power = std::floor(range.low / stride) * stride; power <= range.high; power += stride) {
        for (const double factor : factors) {
            if (const double value = factor * std::pow(10, power); range.contains(std::log10(value))) {
                ticks.push_back({std::log10(value), tick_label(value, value, value)});
            }
        }
    }
    return ticks;
}

} // namespace

std::vector<Tick> ticks_of(const Axis& axis, Range range, int most) {
    most = std::max(most, 3);
    if (!(range.size() > 0) || !std::isfinite(range.size())) {
        return {};
    }
    if (axis.categories.empty()) {
        return axis.log ? log_ticks(range, most) : linear_ticks(range, most, axis.whole);
    }
    std::vector<Tick> ticks;
    const std::size_t stride = std::ceil(range.size() / most);
    for (std::size_t index = 0; index < axis.categories.size(); index += stride) {
        if (range.contains(index)) {
            ticks.push_back({static_cast<double>(index), axis.categories[index]});
        }
    }
    return ticks;
}

std::string number_text(double value) {
    if (std::isnan(value)) {
        return "–";
    }
    const bool large = std::abs(value) >= 1000 && std::abs(value) < 1e9;
    return large ? fmt::format("{:.0f}", value) : fmt::format("{:.4g}", value);
}

} // namespace eigenscope::widgets
