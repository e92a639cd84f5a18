#pragma once

// Turns recipes into figures. These functions read files and compute, so call them on a worker thread.

#include "core/results/figures/figure_spec.hpp"
#include "core/results/tables/study_results.hpp"

#include <functional>

namespace eigenscope::results {

/// Receives a map that is still converging, on the working thread.
using Preview = std::function<void(Panel)>;

/// A panel with nothing to show yet has a message. Throws InputError for a recipe that cannot be drawn.
Panel draw_panel(const Source& source, const PanelSpec& spec, const Progress& progress, const Preview& preview = {});
Figure draw_figure(Source source, const FigureSpec& spec, const Progress& progress);

// These draw each kind of panel, before the recipe's labels and limits are applied.

Panel draw_curve(const Source& source, const PanelSpec& spec, const Progress& progress);
Panel draw_spectrum(const Source& source, const PanelSpec& spec);
Panel draw_layers(const Source& source, const PanelSpec& spec, const Progress& progress);
Panel draw_map(const Source& source, const PanelSpec& spec, const Progress& progress, const Preview& preview);
Panel draw_summary(const store::StudyRecord& study, const Plot& plot);

/// Applies an exponential moving average with bias correction. `weight` is the weight of the past values.
void smooth(std::vector<Value>& values, double weight);

/// Names the vectors, such as "[CLS]" or "[MEAN], layer 5".
std::string vectors_name(const VectorAddress& address);
/// Returns "n = 256", or "n = 256 < d = 768" if the number of rows caps the rank.
std::string rows_note(std::size_t rows, std::size_t dimensions);

} // namespace eigenscope::results
