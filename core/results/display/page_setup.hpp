#pragma once

#include "core/results/display/figure.hpp"

#include <array>
#include <string>
#include <vector>

namespace eigenscope::results {

inline constexpr std::array<std::string_view, 4> figure_formats{"pdf", "svg", "png", "csv"};

/// The final size of an exported figure.
struct PageSetup {
    double width_cm = 7.7;
    /// A height of 0 is replaced by one that suits the panels.
    double height_cm = 0;
    double font_points = 8;
    bool serif = true;
    /// The resolution of a PNG.
    int dpi = 300;

    double height_for(const Figure& figure) const;
    bool operator==(const PageSetup&) const = default;
};

struct Preset {
    std::string name;
    PageSetup page;
};

/// The presets are an ACL column, an ACL page's width, and a slide.
const std::vector<Preset>& presets();

} // namespace eigenscope::results
