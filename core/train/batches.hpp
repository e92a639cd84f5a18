#pragma once

#include "core/base/matrix.hpp"
#include "core/model/model.hpp"
#include "core/model/sentence_modules.hpp"
#include "core/spec/labels.hpp"
#include "core/spec/pairs.hpp"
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
class Task;

/// The rows that pass through the model together: a whole batch, unless gradients are accumulated.
struct MicroBatch {
    const Task* task = nullptr;
    /// The positions among the training texts of those in `inputs`. A row has one text or several.
    std::vector<std::int64_t> texts;
    /// Empty where a head is trained on vectors.
    std::optional<model::Inputs> inputs;
    /// If set, these make the texts' vectors, and `prompt_tokens` has the length of each text's prompt.
    const model::SentenceModules* modules = nullptr;
    at::Tensor prompt_tokens;
    /// Number of real tokens, not counting the filler that pads a batch to a graph's size.
    std::int64_t tokens = 0;
    /// What each method's `host_inputs` gave, on the device.
    std::map<const Method*, std::vector<at::Tensor>> method_inputs;
    /// What the task's `targets_of` gave, on the device. If the task compares texts, every part has the whole batch's.
    std::vector<at::Tensor> targets;
    /// Each row's weight in the whole batch's task loss.
    at::Tensor shares;
    /// Numbers of rows and of texts in the whole batch. Sums are divided by them, so that the parts add up to the
    /// batch's mean.
    std::int64_t batch_rows = 0;
    std::int64_t batch_texts = 0;
    /// Seeds for the main pass's dropout, and for the method's own random draws.
    std::uint64_t dropout_seed = 0;
    std::uint64_t method_seed = 0;

    bool has_filler() const { return inputs && inputs->packing.rows() > inputs->rows; }
};

/// What a task forms its batches from. Everything that it refers to must outlive the Batches.
struct TrainingData {
    const Task& task;
    const spec::TrainingSettings& settings;
    std::uint64_t seed;
    std::size_t rows;
    int classes;
    const spec::Labels& labels;
    const Matrix& bias_log_probabilities;
    /// As in TrainingSetup. It is empty where a head is trained on vectors.
    std::span<const spec::Tokens> texts;
    const spec::Pairs* pairs = nullptr;
    /// For each text, the sorted second texts of the pairs that it is the first of. Batches fills this.
    std::vector<std::vector<std::int64_t>> answers;
};

/// Divides the training rows into batches. A batch depends only on the data and the step, so there is no state to save.
class Batches {
public:
    /// Throws InputError if the data or the settings do not suit the task.
    explicit Batches(const TrainingData& data);

    /// Returns the rows of the batch that follows `step` updates. The span is valid until the next call.
    std::span<const std::int64_t> rows_after(int step);
    /// Returns the positions of that batch's texts among the training texts.
    std::vector<std::int64_t> texts_after(int step);
    /// Returns the batch that follows `step` updates, in parts of at most `part_rows` rows, or whole if that is 0. The
    /// caller adds the inputs.
    std::vector<MicroBatch> after(int step, int part_rows, const model::Compute& compute);

private:
    TrainingData data_;
    int ordered_epoch_ = -1;
    std::vector<std::int64_t> order_;
};

/// Throws NotFinite, naming the batch's rows, unless both numbers are finite. `step` counts from 1.
void check_finite(double loss, double gradient_norm, int step, std::span<const std::int64_t> rows);

} // namespace eigenscope::train
