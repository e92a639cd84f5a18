#pragma once

#include "core/results/runs/source.hpp"

// Maps that a browser lets one hover over, zoom, search, and switch between before and after.
namespace eigenscope::results {

enum class Texts { left_out, included };

/// An element with the maps of the selected runs as data, for `map_script` to draw. It is empty if there is nothing to
/// map. Call it on a worker thread.
std::string interactive_map(const Source& source, Texts texts, const Progress& progress);

/// A whole page with that body, which loads nothing. It may run no script but the one that draws maps, which it has
/// only if `has_maps` is set. The title is HTML.
std::string web_page(std::string_view title, std::string_view body, bool has_maps);

} // namespace eigenscope::results
