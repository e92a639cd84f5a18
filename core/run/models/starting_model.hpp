#pragma once

#include "core/run/run_context.hpp"
#include "core/train/trainer.hpp"

namespace eigenscope::run {

/// How the run would be trained without its methods.
train::TrainingSetup plain_setup(const store::RunPlan& run, const TokenisedRows& training);

/// Lends `use` the model that a run started from, on the CPU. Throws InputError if the run has no path back to it, or
/// if the pre-trained weights have changed since.
void with_starting_model(const store::Workspace& workspace, const store::RunRecord& run, const Progress& progress,
                         const std::function<void(const train::LoadedModel&)>& use);

} // namespace eigenscope::run
