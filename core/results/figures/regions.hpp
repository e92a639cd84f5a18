#pragma once

#include "core/results/display/figure.hpp"
#include "core/results/runs/source.hpp"

namespace eigenscope::results {

/// Labels the regions of a finished map with their distinctive words or the user's names, and draws its density if
/// the points crowd. `key` identifies the map. Call it on a worker thread.
void add_regions(Scatter& scatter, const Source& source, const store::RowsRef& rows, const std::string& key);

} // namespace eigenscope::results
