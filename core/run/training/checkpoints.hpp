#pragma once

#include "core/store/checkpoint.hpp"
#include "core/store/run_folder.hpp"

#include <memory>

namespace eigenscope::run {

/// Throws InputError for a file that is damaged, or is another run's.
std::unique_ptr<store::CheckpointReader> open_checkpoint(const std::filesystem::path& path,
                                                         const store::RunRecord& run);

/// Where an unfinished run keeps its checkpoint. Under `scratch`, each run has a folder that is removed at the end.
std::filesystem::path working_checkpoint(const store::RunFolder& folder, const store::RunRecord& run);

/// Opens the working checkpoint or the one in the run's folder, whichever has the later step. Returns null if no update
/// was saved.
std::unique_ptr<store::CheckpointReader> latest_checkpoint(const store::RunFolder& folder, const store::RunRecord& run);

} // namespace eigenscope::run
