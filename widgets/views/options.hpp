#pragma once

// What the drop-down lists of several pages offer.

#include "widgets/views/controls.hpp"
#include "widgets/views/view_state.hpp"

namespace eigenscope::widgets {

/// The runs of the current condition, by id.
std::vector<Option> run_options(const ViewState& state);
std::vector<Option> run_options(const Contents& contents, const Scope& scope);
std::vector<Option> split_options(const ViewState& state);
std::vector<Option> pooling_options();
/// The top layer, then the others from the highest. Keys are numbers.
std::vector<Option> layer_options(const ViewState& state);
std::vector<Option> measure_options();

} // namespace eigenscope::widgets
