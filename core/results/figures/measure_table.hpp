#pragma once

#include "core/results/display/table.hpp"
#include "core/results/recipes/figure_spec.hpp"

namespace eigenscope::results {

/// A table with a row for each of `analysis::measures()`, and a column for the pre-trained model and each group, at the
/// step, layer, split and pooling of `at`. Call it on a worker thread.
Table measure_table(const Source& source, const PanelSpec& at, const Progress& progress);

} // namespace eigenscope::results
