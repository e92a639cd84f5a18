#pragma once

#include "core/base/progress.hpp"
#include "core/spec/splits.hpp"

#include <filesystem>
#include <string>

namespace eigenscope::run {

/// Writes a run's first or last snapshot of one split again, with the probe rows' vectors of every layer below the top.
/// The split "train" covers all training rows, or only `probe_rows` of them if there are more than 5,000. Throws
/// InputError if the weights are gone, or are not those that the snapshot was taken with.
void write_lower_layers(const std::filesystem::path& run_folder, int step, const spec::SplitName& split,
                        const std::filesystem::path& out, const Progress& progress);

} // namespace eigenscope::run
