#pragma once

// The options of drop-down lists that several pages use.

#include "widgets/pages/view_state.hpp"
#include "widgets/plot/controls.hpp"

namespace eigenscope::widgets {

/// The runs of the current condition, with their ids as keys.
std::vector<Option> run_options(const ViewState& state);
std::vector<Option> run_options(const results::Contents& contents, const results::RunSelection& selection);
/// The ticked methods, each with one of its runs as its key. That is `preferred` for the method that has it.
std::vector<Option> method_options(const ViewState& state, const std::string& preferred);
std::vector<Option> split_options(const ViewState& state);
std::vector<Option> pooling_options();
/// The top layer, then the other layers in descending order. Each key is a layer number.
std::vector<Option> layer_options(const ViewState& state);
std::vector<Option> measure_options();

} // namespace eigenscope::widgets
