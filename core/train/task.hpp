#pragma once

#include "core/model/export.hpp"
#include "core/train/batches.hpp"
#include "core/train/trainer.hpp"

namespace eigenscope::train {

struct TaskOutput {
    /// What the methods' penalties read. It has a row for each of the batch's `texts`.
    model::Output encoded;
    /// What the task's loss reads, such as the head's logits.
    at::Tensor predictions;
};

/// How a kind of task is trained: its batches, forward pass and loss. Each kind has its own file in tasks/.
///
/// A task has no state. A CUDA graph replays the operators of `forward`, `loss` and `divergence` without calling them,
/// so they must not upload or read back, and all that differs between batches must reach them as the batch's tensors.
class Task {
public:
    virtual ~Task() = default;

    /// Throws InputError if the labels do not fit the rows and the head.
    virtual void check(const TrainingData& data) const = 0;
    /// Runs once the pre-trained model is loaded. It may set the head's starting values and rescale the setup's labels,
    /// and returns the units that undo the rescaling.
    virtual model::LabelUnits start_head(TrainingSetup& /*setup*/, const model::Model& /*model*/,
                                         const Progress& /*progress*/) const {
        return {};
    }
    /// The factor that converts a loss on rescaled labels to the labels' own units.
    virtual double loss_unit(model::LabelUnits /*units*/) const { return 1; }
    /// The factor on REPINA's `strength` with which it holds an encoder about as firmly as in classification.
    virtual double strength_scale(const TrainingSetup& /*setup*/) const { return 1; }

    /// May reorder an epoch's rows, which are then cut into batches, so that the batches follow the task's own rules.
    virtual void arrange(std::span<std::int64_t> /*order*/, const TrainingData& /*data*/) const {}
    /// Whether the predictions are the texts' vectors, which the loss compares across the batch. `loss` then always
    /// gets those of the whole batch.
    virtual bool compares_texts() const { return false; }
    /// Returns the positions among the training texts of those that the rows put through the model, in the order in
    /// which they are laid end to end. By default each row is one text.
    virtual std::vector<std::int64_t> texts_of(std::span<const std::int64_t> rows, const TrainingData& data) const;
    /// Returns each row's weight in the loss of its whole batch. By default the loss is the mean over the rows.
    virtual std::vector<float> shares_of(std::span<const std::int64_t> batch, const TrainingData& data) const;
    /// Returns the host tensors that `loss` then finds in the batch's `targets`. Their shapes may depend only on the
    /// numbers of rows and texts. If each row has one class, the classes come first.
    virtual std::vector<at::Tensor> targets_of(std::span<const std::int64_t> rows, const TrainingData& data) const = 0;

    /// Runs the model on the batch's inputs, with at least what `request` asks for. By default the predictions are the
    /// head's logits.
    virtual TaskOutput forward(const model::Model& model, const MicroBatch& batch, const model::Request& request) const;
    /// These rows' part of the whole batch's loss.
    virtual at::Tensor loss(const MicroBatch& batch, const at::Tensor& predictions) const = 0;
    /// These rows' part of the mean symmetric divergence between two passes' predictions, which R3F penalises.
    virtual at::Tensor divergence(const MicroBatch& batch, const at::Tensor& first, const at::Tensor& second) const = 0;
};

/// A task whose labels give a value for each row and each of the head's outputs.
class ValueTask : public Task {
public:
    void check(const TrainingData& data) const override;
    std::vector<at::Tensor> targets_of(std::span<const std::int64_t> rows, const TrainingData& data) const override;

protected:
    /// Sets a new head's bias to what `best_constant` gives for the labels (rows × outputs, in float64). If the bias
    /// started at 0, the whole encoder would move to supply that constant, and lose its rank in doing so.
    static void start_bias(const TrainingSetup& setup, const model::Model& model,
                           const std::function<at::Tensor(const at::Tensor& labels)>& best_constant);
};

/// A task that trains an embedding model on pairs of texts. A batch's texts go through the model in one pass, each
/// once, and its predictions are their vectors, of length 1.
class PairTask : public Task {
public:
    void check(const TrainingData& data) const override;
    bool compares_texts() const override { return true; }
    std::vector<std::int64_t> texts_of(std::span<const std::int64_t> rows, const TrainingData& data) const override;
    TaskOutput forward(const model::Model& model, const MicroBatch& batch,
                       const model::Request& request) const override;
    at::Tensor divergence(const MicroBatch& batch, const at::Tensor& first, const at::Tensor& second) const override;

protected:
    /// The place of that text of each row among `texts`, which are the rows' `texts_of`.
    static at::Tensor places_of(std::int64_t spec::Pair::* text, std::span<const std::int64_t> rows,
                                const std::vector<std::int64_t>& texts, const TrainingData& data);
};

/// Copies some rows of a matrix to a tensor on the CPU.
at::Tensor select_rows(const Matrix& matrix, std::span<const std::int64_t> rows);

} // namespace eigenscope::train
