#pragma once

#include "core/evaluation/evaluation.hpp"
#include "core/run/recorder.hpp"

// Runs the evaluations of core/evaluation on the engine's model.
namespace eigenscope::run {

/// Both also record the retention tasks' scores as events.
void evaluate_pretrained(RunContext& context, Recorder& recorder, train::LoadedModel& model);
/// This may change the model's weights.
void evaluate_tuned(RunContext& context, Recorder& recorder, train::LoadedModel& model, const store::Snapshot& last);

/// Runs one evaluation that needs no snapshot, at step 0 or `store::last_step`.
void evaluate_alone(RunContext& context, train::LoadedModel& model, int step, std::string_view name,
                    const Progress& progress);

} // namespace eigenscope::run
