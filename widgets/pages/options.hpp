#pragma once

// What the drop-down lists of several pages offer.

#include "widgets/pages/view_state.hpp"
#include "widgets/plot/controls.hpp"

namespace eigenscope::widgets {

/// The runs of the current condition, by id.
std::vector<Option> run_options(const ViewState& state);
std::vector<Option> run_options(const results::Contents& contents, const results::RunSelection& selection);
std::vector<Option> split_options(const ViewState& state);
std::vector<Option> pooling_options();
/// The top layer, then the others from the highest. Keys are numbers.
std::vector<Option> layer_options(const ViewState& state);
std::vector<Option> measure_options();

} // namespace eigenscope::widgets
