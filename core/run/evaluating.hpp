#pragma once

#include "core/run/run_context.hpp"

// Runs the evaluations of core/evaluation on the engine's model.
namespace eigenscope::run {

/// Lends the pre-trained model to `use`, with any weights that the run's method adds.
using LendPretrained = std::function<void(const std::function<void(const train::LoadedModel&)>& use)>;

void evaluate_pretrained(RunContext& context, train::LoadedModel& model, const store::Snapshot& first);

/// This may change the model's weights, for which it needs `lend_pretrained`.
void evaluate_tuned(RunContext& context, train::LoadedModel& model, const store::Snapshot& last,
                    const LendPretrained& lend_pretrained = {});

} // namespace eigenscope::run
