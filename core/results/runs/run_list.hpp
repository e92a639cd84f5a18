#pragma once

#include "core/base/progress.hpp"
#include "core/store/workspace.hpp"

// What `eigenscope runs` prints.
namespace eigenscope::results {

/// Each run, as the first study that lists it judges it, with its damage.
using RunListing = std::vector<std::pair<store::RunRecord, std::vector<std::string>>>;

/// A study that cannot be read is only noted, since the runs stand without it.
RunListing list_runs(const store::Workspace& workspace, const Progress& progress);

std::string listing_text(const RunListing& runs);

} // namespace eigenscope::results
