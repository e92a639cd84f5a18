#pragma once

#include "core/run/run_context.hpp"
#include "core/store/snapshot.hpp"

// The bias-only model's part in a run, and heads retrained on a frozen encoder.
namespace eigenscope::run {

/// For a bias-only run: stores its log-probabilities for the rows that the debiased runs train on.
void write_bias_predictions(const RunContext& context, const train::LoadedModel& model);

/// Reads the bias-only run's log-probabilities, as rows × this run's outputs. Throws if that run has not finished.
Matrix read_bias_predictions(const RunContext& context);

/// If the study asks for retrained heads, this embeds the training rows once, trains a fresh head on them with each
/// loss that the comparison needs, and scores it on the vectors of `last`. The encoder is only read.
void retrain_heads(RunContext& context, const train::LoadedModel& model, const store::Snapshot& last);

} // namespace eigenscope::run
