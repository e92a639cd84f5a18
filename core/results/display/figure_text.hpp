#pragma once

#include "core/results/display/figure.hpp"

namespace eigenscope::results {

/// A copy of the figure with every title, label and note made `printable`.
Figure printable_figure(const Figure& figure);

/// All the text that the figure prints, concatenated.
std::string printed_text(const Figure& figure);

/// A caption made of each panel's title and note.
std::string figure_description(const Figure& figure);

} // namespace eigenscope::results
