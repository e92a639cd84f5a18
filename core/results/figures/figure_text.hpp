#pragma once

#include "core/results/figures/figure.hpp"

namespace eigenscope::results {

/// With every title, label and note made `printable`.
Figure printable_figure(const Figure& figure);

/// All that the figure prints, run together.
std::string printed_text(const Figure& figure);

/// What its panels show, and what their numbers rest on.
std::string figure_description(const Figure& figure);

} // namespace eigenscope::results
