#pragma once

#include "core/store/workspace.hpp"
#include "core/text/tokenizer.hpp"

// Whether the files that a run was made from are still what they were. Each check throws InputError if not.
namespace eigenscope::run {

/// The pre-trained model's folder, and the workspace's copy of its small files. `tokenizer` is from that copy.
void check_pretrained(const store::Workspace& workspace, const store::RunRecord& run, const text::Tokenizer& tokenizer,
                      const Progress& progress);

void check_imported(const store::RunRecord& run, int step, const Progress& progress);

/// Notes the hashes of that copy in the run's provenance, so that it can be checked once the model's folder is gone.
void note_model_copy(const store::Workspace& workspace, store::RunRecord& run, const text::Tokenizer& tokenizer);
void check_model_copy(const store::Workspace& workspace, const store::RunRecord& run);

} // namespace eigenscope::run
