#pragma once

// How a saved figure keeps up with its study. Curves need none of this, as their scope is a rule; maps and heat maps
// name a run each.

#include "core/results/figures/figure_spec.hpp"

namespace eigenscope::results {

/// Whether it is a map or a heat map of one run's training.
bool stands_for_a_method(const PanelSpec& panel);

/// The recipe as it should be saved: series that are wholly unticked stay out for good, and `methods`, if it is given,
/// is brought up to date.
FigureSpec for_saving(const Contents& contents, FigureSpec spec);

/// A series that is not among the recipe's `methods` gets copies of the last one's panes, and a run that has dropped
/// out of its series gives way to the series' current one. Throws InputError if the scope is gone.
FigureSpec with_later_runs(const Contents& contents, FigureSpec spec);

} // namespace eigenscope::results
