#pragma once

// From recipes to figures. All of it reads files and computes, so it is for worker threads.

#include "core/results/figures/figure_spec.hpp"
#include "core/results/tables/study_results.hpp"

#include <functional>

namespace eigenscope::results {

/// Receives a map that is still converging, on the working thread.
using Preview = std::function<void(Panel)>;

/// A panel with nothing to show yet has a message. Throws InputError for a recipe that cannot be drawn.
Panel draw_panel(const Source& source, const PanelSpec& spec, const Progress& progress, const Preview& preview = {});
Figure draw_figure(Source source, const FigureSpec& spec, const Progress& progress);

// The kinds of panel, before a recipe's labels and limits apply.

Panel draw_curve(const Source& source, const PanelSpec& spec, const Progress& progress);
Panel draw_spectrum(const Source& source, const PanelSpec& spec);
Panel draw_layers(const Source& source, const PanelSpec& spec, const Progress& progress);
Panel draw_map(const Source& source, const PanelSpec& spec, const Progress& progress, const Preview& preview);
Panel draw_summary(const store::StudyRecord& study, const Plot& plot);

/// An exponential moving average that does not start biased towards zero. `weight` is that of the past.
void smooth(std::vector<Value>& values, double weight);

/// "[CLS]", "[MEAN], layer 5".
std::string vectors_name(const VectorAddress& address);
/// "n = 256", or "n = 256 < d = 768" where that caps the rank.
std::string rows_note(std::size_t rows, std::size_t dimensions);

} // namespace eigenscope::results
