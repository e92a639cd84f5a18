#pragma once

// Updates a saved figure as its study grows. Curves select their runs by a rule and need no update, but each map and
// heat map names one run.

#include "core/results/recipes/figure_spec.hpp"

namespace eigenscope::results {

/// Whether the panel is a map or a heat map of one run's training.
bool stands_for_a_method(const PanelSpec& panel);

/// Prepares a recipe for saving. Series with no ticked run are left out permanently, and `methods`, if set, is updated.
FigureSpec for_saving(const Contents& contents, FigureSpec spec);

/// A series that is not among the recipe's `methods` gets copies of the last method's panels, and a run that has
/// dropped out of its series is replaced by the current one. Throws InputError if the selected study or condition is
/// gone.
FigureSpec with_later_runs(const Contents& contents, FigureSpec spec);

} // namespace eigenscope::results
