#pragma once

#include <filesystem>

namespace eigenscope::study {

/// Writes the demo's study file and its synthetic task into `folder`, and returns the study file's path.
///
/// The task is entailment between generated sentences. In training, shared words nearly always mean entailment; in the
/// challenge split they always mislead.
std::filesystem::path write_demo(const std::filesystem::path& folder);

} // namespace eigenscope::study
