#pragma once

#include <filesystem>

namespace eigenscope::study {

/// Writes the demo's study file and its data into `folder`, and returns the study file's path. A file that the user has
/// edited is kept, so the demo runs with those edits.
std::filesystem::path write_demo(const std::filesystem::path& folder);

} // namespace eigenscope::study
