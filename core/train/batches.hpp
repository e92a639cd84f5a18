#pragma once

#include "core/base/matrix.hpp"
#include "core/model/model.hpp"
#include "core/spec/labels.hpp"
#include "core/spec/tokens.hpp"
#include "core/spec/training.hpp"

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <vector>

namespace eigenscope::train {

class Method;

/// The rows that pass through the model together: a whole batch, unless gradients are accumulated.
struct MicroBatch {
    /// The rows' positions among the training rows.
    std::vector<std::int64_t> indices;
    /// Empty where a head is trained on vectors.
    std::optional<model::Inputs> inputs;
    /// Number of real tokens, not counting the filler that pads a batch to a graph's size.
    std::int64_t tokens = 0;
    /// What each method's `host_inputs` gave, on the device.
    std::map<const Method*, std::vector<at::Tensor>> method_inputs;
    spec::Loss loss = spec::Loss::cross_entropy;
    /// Each row's class, or rows × outputs of the values to predict.
    at::Tensor labels;
    /// Each row's weight in the whole batch's task loss.
    at::Tensor shares;
    /// For a product of experts: the bias-only model's log-probabilities, rows × classes.
    at::Tensor expert;
    /// Number of rows in the whole batch. Sums over rows are divided by it, so that the parts add up to the batch's
    /// mean.
    std::int64_t batch_rows = 0;
    /// Seeds for the main pass's dropout, and for the method's own random draws.
    std::uint64_t dropout_seed = 0;
    std::uint64_t method_seed = 0;

    bool has_filler() const { return inputs && inputs->packing.rows() > inputs->rows; }
    /// These rows' part of the batch's loss, debiased if the settings say so.
    at::Tensor task_loss(const at::Tensor& logits) const;
    /// These rows' part of the mean symmetric KL divergence between two predictions. Regression uses the squared
    /// distance instead.
    at::Tensor divergence(const at::Tensor& first, const at::Tensor& second) const;
};

/// The labels and settings for training, without the model's inputs. Everything that it refers to must outlive the
/// Batches.
struct TrainingData {
    const spec::TrainingSettings& settings;
    std::uint64_t seed;
    std::size_t rows;
    int classes;
    std::span<const int> labels;
    const Matrix& bias_log_probabilities;
    spec::Loss loss = spec::Loss::cross_entropy;
    /// Replaces `labels` for losses other than cross-entropy: rows × classes.
    const Matrix* targets = nullptr;
};

/// Divides the training rows into batches. A batch depends only on the data and the step, so there is no state to save.
class Batches {
public:
    /// Throws InputError if the labels or the bias-only model's output do not fit the rows and classes.
    explicit Batches(const TrainingData& data);

    /// Returns the rows of the batch that follows `step` updates. The span is valid until the next call.
    std::span<const std::int64_t> rows_after(int step);
    /// Returns the batch that follows `step` updates, in parts of at most `part_rows` rows, or whole if that is 0. The
    /// caller adds the inputs.
    std::vector<MicroBatch> after(int step, int part_rows, const model::Compute& compute);

private:
    std::vector<float> shares_of(std::span<const std::int64_t> batch) const;
    /// Both return tensors on the CPU.
    at::Tensor labels_of(std::span<const std::int64_t> rows) const;
    at::Tensor rows_of(const Matrix& matrix, std::span<const std::int64_t> rows) const;

    TrainingData data_;
    int ordered_epoch_ = -1;
    std::vector<std::int64_t> order_;
};

/// Throws NotFinite, naming the batch's rows, unless both numbers are finite. `step` counts from 1.
void check_finite(double loss, double gradient_norm, int step, std::span<const std::int64_t> rows);

} // namespace eigenscope::train
