#pragma once

#include "core/results/display/table.hpp"
#include "core/results/recipes/figure_spec.hpp"

namespace eigenscope::results {

/// A table with a row for each of `analysis::measures()`, at the step, layer, split and pooling of `at`. It has a
/// column for the pre-trained model, and for each group its value and its change from that. Rows are grouped by the
/// question that they answer, with the largest change first. Call it on a worker thread.
Table measure_table(const Source& source, const PanelSpec& at, const Progress& progress);

} // namespace eigenscope::results
