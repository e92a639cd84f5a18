#pragma once

#include "core/base/progress.hpp"
#include "core/store/workspace.hpp"

#include <filesystem>
#include <vector>

namespace eigenscope::study {

/// Whether the file holds vectors, rather than their labels or texts.
bool is_embedding_file(const std::filesystem::path& path);

/// Makes a workspace under `parent` in which each embedding file stands as a run of no steps, so that every view that
/// needs no model works on it. All must hold the same rows, and drift is measured from the first. At most one other
/// file may be among `files`: those rows' texts or labels, or both. Throws InputError for anything else. It blocks, so
/// call it on a worker thread.
store::Workspace import_embeddings(const std::vector<std::filesystem::path>& files, const std::filesystem::path& parent,
                                   const Progress& progress);

} // namespace eigenscope::study
