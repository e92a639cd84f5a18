#pragma once

#include "core/run/run_context.hpp"

// The bias-only model's part in a run.
namespace eigenscope::run {

/// For a bias-only run: stores its log-probabilities for the rows that the debiased runs train on.
void write_bias_predictions(const RunContext& context, const train::LoadedModel& model);

/// Reads the bias-only run's log-probabilities, as rows × this run's outputs. Throws if that run has not finished.
Matrix read_bias_predictions(const RunContext& context);

} // namespace eigenscope::run
