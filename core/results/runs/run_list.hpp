#pragma once

#include "core/base/progress.hpp"
#include "core/store/workspace.hpp"

// What `eigenscope runs` prints.
namespace eigenscope::results {

/// Each run with its damage. The first study that lists a run decides its metric and whether it failed.
using RunListing = std::vector<std::pair<store::RunRecord, std::vector<std::string>>>;

/// A study that cannot be read only gets a note, since the runs can be listed without it.
RunListing list_runs(const store::Workspace& workspace, const Progress& progress);

std::string listing_text(const RunListing& runs);

} // namespace eigenscope::results
