#pragma once

#include "core/store/workspace.hpp"

#include <map>
#include <string>

// The names that the user gave to regions of a study's maps, by the words that they replace. A name holds wherever
// those words label a region, and an empty one hides the label.
namespace eigenscope::results {

using RegionNames = std::map<std::string, std::string>;

/// Throws InputError for a damaged file.
RegionNames region_names(const store::Workspace& workspace, const std::string& study);
/// Giving the words themselves as the name restores the label.
void rename_region(const store::Workspace& workspace, const std::string& study, const std::string& words,
                   const std::string& name);

} // namespace eigenscope::results
