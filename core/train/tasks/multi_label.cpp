#include "core/train/task.hpp"

#include <ATen/core/Reduction.h>
#include <ATen/ops/binary_cross_entropy_with_logits.h>

namespace eigenscope::train {
namespace {

/// Binary cross-entropy, averaged over the labels.
class MultiLabelTask final : public ValueTask {
public:
    model::LabelUnits start_head(TrainingSetup& setup, const model::Model& model,
                                 const Progress& /*progress*/) const override {
        // Adding half a positive and half a negative row keeps the logit finite for a label that all rows have, or
        // none.
        start_bias(setup, model,
                   [](const at::Tensor& labels) { return labels.sum(0).add(0.5).div(labels.size(0) + 1).logit(); });
        return {};
    }

    /// The loss is a mean over the labels, so each label's gradient shrinks with their number.
    double strength_scale(const TrainingSetup& setup) const override { return 1.0 / setup.classes; }

    at::Tensor loss(const MicroBatch& batch, const at::Tensor& logits) const override {
        return at::binary_cross_entropy_with_logits(logits, batch.targets.front(), {}, {}, at::Reduction::None)
            .mean(1)
            .dot(batch.shares);
    }

    /// The symmetric KL divergence of each label's two distributions, averaged over the labels as in the loss.
    at::Tensor divergence(const MicroBatch& batch, const at::Tensor& first, const at::Tensor& second) const override {
        return first.sigmoid().sub(second.sigmoid()).mul(first.sub(second)).mean(1).sum().div(batch.batch_rows);
    }
};

} // namespace

const Task& multi_label_training() {
    static const MultiLabelTask task;
    return task;
}

} // namespace eigenscope::train
