#pragma once

#include "core/base/matrix.hpp"
#include "core/base/progress.hpp"
#include "core/spec/labels.hpp"
#include "core/spec/training.hpp"

#include <cstdint>
#include <filesystem>
#include <span>
#include <vector>

namespace eigenscope::train {

struct HeadTraining {
    /// The folder needs only config.json, which determines the head's architecture.
    std::filesystem::path model_folder;
    int classes = 2;
    spec::TrainingSettings settings;
    std::uint64_t seed = 0;
    /// A frozen encoder's top-layer vectors for the training rows.
    Matrix vectors;
    /// The rows' classes.
    spec::Labels labels;
    /// See TrainingSetup::bias_log_probabilities.
    Matrix bias_log_probabilities;
};

/// Trains a fresh two-layer head, pooler included, in float32 with the trainer's batches, optimiser and schedule.
/// Returns its logits for each matrix of `queries`. It never sees the encoder, and so cannot change it.
std::vector<Matrix> retrain_head(const HeadTraining& setup, std::span<const Matrix> queries, const Progress& progress);

/// Trains one fresh linear layer on the CPU, which is the REPINA paper's probe, and returns its logits for `queries`.
Matrix train_linear_head(const HeadTraining& setup, const Matrix& queries, const Progress& progress);

} // namespace eigenscope::train
