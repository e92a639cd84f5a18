#pragma once

#include "core/store/workspace.hpp"
#include "core/text/tokenizer.hpp"

// Checks that the files that a run was made from are unchanged. Each check throws InputError if they have changed.
namespace eigenscope::run {

/// Checks the pre-trained model's folder, and the workspace's copy of its small files. `tokenizer` is from that copy.
void check_pretrained(const store::Workspace& workspace, const store::RunRecord& run, const text::Tokenizer& tokenizer,
                      const Progress& progress);

void check_imported(const store::RunRecord& run, int step, const Progress& progress);

/// Records the hashes of the workspace's copy of the model's small files in the run's provenance, so that the copy can
/// be checked once the model's folder is gone.
void note_model_copy(const store::Workspace& workspace, store::RunRecord& run, const text::Tokenizer& tokenizer);
void check_model_copy(const store::Workspace& workspace, const store::RunRecord& run);

} // namespace eigenscope::run
