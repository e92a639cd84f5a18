#pragma once

#include "core/base/matrix.hpp"
#include "core/base/progress.hpp"
#include "core/spec/training.hpp"

#include <cstdint>
#include <filesystem>
#include <span>
#include <vector>

namespace eigenscope::train {

struct HeadTraining {
    /// Needs only config.json, which says what the family's head is like.
    std::filesystem::path model_folder;
    int classes = 2;
    spec::TrainingSettings settings;
    std::uint64_t seed = 0;
    /// A frozen encoder's top-layer vectors for the training rows.
    Matrix vectors;
    std::vector<int> labels;
    /// As in Job.
    Matrix bias_log_probabilities;
};

/// Trains a fresh two-layer head, pooler included, in float32 with the trainer's batches, optimiser and schedule.
/// Returns its logits for each matrix of `queries`. It never sees the encoder, and so cannot change it.
std::vector<Matrix> retrain_head(const HeadTraining& setup, std::span<const Matrix> queries, const Progress& progress);

/// The same for one fresh linear layer, which is the REPINA paper's probe. It runs on the CPU.
Matrix train_linear_head(const HeadTraining& setup, const Matrix& queries, const Progress& progress);

} // namespace eigenscope::train
