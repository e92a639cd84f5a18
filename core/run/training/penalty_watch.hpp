#pragma once

#include "core/spec/model_config.hpp"
#include "core/store/events.hpp"
#include "core/store/run_record.hpp"

#include <span>

// Tells from a run's gradients whether a penalty does nothing, or keeps the task from being learned.
namespace eigenscope::run {

/// Returns the warnings that the gradient measurements so far justify. `guessing_loss` is the task's loss before
/// anything is learned.
std::vector<store::PenaltyWarning> penalty_warnings(const store::RunRecord& run, const spec::ModelConfig& model,
                                                    std::span<const store::GradientsEvent> looks, double guessing_loss);

} // namespace eigenscope::run
