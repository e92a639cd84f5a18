#pragma once

// Turns recipes into figures. These functions read files and compute, so call them on a worker thread.

#include "core/results/recipes/figure_spec.hpp"

#include <functional>

namespace eigenscope::results {

/// Receives a map that is still converging, on the working thread.
using Preview = std::function<void(Panel)>;

/// Draws from what the workspace holds. A panel with nothing to show yet has a message, and lists any vectors that it
/// lacks. Throws InputError for a recipe that cannot be drawn.
Panel draw_panel(const Source& source, const PanelSpec& spec, const Progress& progress, const Preview& preview = {});
/// Draws the panel. If it lacks vectors, this passes them to the caller's `provide` and draws again.
Panel draw_provided_panel(const Source& source, const PanelSpec& spec, const store::LayerProvider& provide,
                          const Progress& progress, const Preview& preview = {});
/// Draws each of the figure's panels in that way.
Figure draw_figure(Source source, const FigureSpec& spec, const store::LayerProvider& provide,
                   const Progress& progress);

// These draw each kind of panel, before the recipe's labels and limits are applied.

Panel draw_curve(const Source& source, const PanelSpec& spec, const Progress& progress);
Panel draw_spectrum(const Source& source, const PanelSpec& spec);
Panel draw_cosines(const Source& source, const PanelSpec& spec);
Panel draw_layers(const Source& source, const PanelSpec& spec, const Progress& progress);
Panel draw_map(const Source& source, const PanelSpec& spec, const Progress& progress, const Preview& preview);

/// Labels a map's axes, if those of its projection have a meaning.
void label_axes(Panel& panel, const analysis::Projection& projection, const FinishedMap& map);

/// Applies an exponential moving average with bias correction. `weight` is the weight of the past values.
void smooth(std::vector<Value>& values, double weight);

} // namespace eigenscope::results
