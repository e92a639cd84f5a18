#pragma once

#include "core/results/figures/figure_spec.hpp"
#include "core/results/tables/table.hpp"

namespace eigenscope::results {

/// A row for each of `analysis::measures()`, and a column for the pre-trained model and each group, at the step, layer,
/// split and pooling of `at`. For worker threads.
Table measure_table(const Source& source, const PanelSpec& at, const Progress& progress);

} // namespace eigenscope::results
