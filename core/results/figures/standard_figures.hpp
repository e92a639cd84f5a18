#pragma once

#include "core/results/recipes/figure_spec.hpp"

namespace eigenscope::results {

/// The figures that a report draws of every condition.
std::vector<FigureSpec> standard_figures(const Contents& contents, const RunSelection& selection);

/// The caption of the standard figure of that name.
std::string standard_caption(const std::string& name, const Figure& figure);

} // namespace eigenscope::results
