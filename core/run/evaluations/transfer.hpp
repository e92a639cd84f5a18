#pragma once

#include "core/run/run_context.hpp"

// Fits a linear head on the frozen encoder for each transfer task, and puts the scores into the run's record.
namespace eigenscope::run {

/// The embeddings are cached in the workspace, since every run of the model needs the same ones.
void transfer_pretrained(RunContext& context, const train::LoadedModel& model);
void transfer_tuned(RunContext& context, const train::LoadedModel& model);

} // namespace eigenscope::run
