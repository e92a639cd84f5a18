#include "core/base/error.hpp"
#include "core/train/task.hpp"

#include <ATen/core/Reduction.h>
#include <ATen/ops/cross_entropy_loss.h>
#include <ATen/ops/tensor.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace eigenscope::train {
namespace {

void check_bias(const TrainingData& data) {
    const auto& bias = data.bias_log_probabilities;
    if (bias.rows != data.rows || std::cmp_not_equal(bias.columns, data.classes)) {
        throw InputError("debias = \"{}\" needs the bias-only model's output for {} rows and {} classes, not {} and {}",
                         data.settings.debias, data.rows, data.classes, bias.rows, bias.columns);
    }
    if (!std::ranges::all_of(bias.values, [](float value) { return std::isfinite(value) && value <= 0; })) {
        throw InputError("the bias-only model's output is not all finite log-probabilities");
    }
}

/// Cross-entropy, debiased if the settings say so.
class ClassificationTask final : public Task {
public:
    void check(const TrainingData& data) const override {
        const auto& classes = data.labels.classes;
        if (classes.size() != data.rows) {
            throw InputError("there are {} training rows but {} labels", data.rows, classes.size());
        }
        for (std::size_t row = 0; row < data.rows; ++row) {
            if (const int label = classes[row]; label < 0 || label >= data.classes) {
                throw InputError("training row {} has the class {}, but the head has {} outputs", row + 1, label,
                                 data.classes);
            }
        }
        if (data.settings.debias != "none" && data.settings.total_steps(data.rows) > 0) {
            check_bias(data);
        }
    }

    std::vector<float> shares_of(std::span<const std::int64_t> batch, const TrainingData& data) const override {
        if (data.settings.debias != "reweight") {
            return Task::shares_of(batch, data);
        }
        std::vector<float> shares(batch.size());
        std::ranges::transform(batch, shares.begin(), [&](std::int64_t row) {
            return -std::expm1(data.bias_log_probabilities.row(row)[data.labels.classes[row]]);
        });
        const double total =
            data.settings.debias_scale == "batch" ? batch.size() : std::accumulate(shares.begin(), shares.end(), 0.0);
        for (auto& share : shares) {
            share = total > 0 ? static_cast<float>(share / total) : 0;
        }
        return shares;
    }

    /// Returns each row's class and, for a product of experts, the bias-only model's log-probabilities.
    std::vector<at::Tensor> targets_of(std::span<const std::int64_t> rows, const TrainingData& data) const override {
        std::vector<std::int64_t> classes(rows.size());
        std::ranges::transform(rows, classes.begin(), [&](std::int64_t row) { return data.labels.classes[row]; });
        std::vector<at::Tensor> targets{at::tensor(classes, at::kLong)};
        if (data.settings.debias == "poe") {
            targets.push_back(select_rows(data.bias_log_probabilities, rows));
        }
        return targets;
    }

    at::Tensor loss(const MicroBatch& batch, const at::Tensor& logits) const override {
        // Multiplying two experts' probabilities is adding their logits, since the softmax normalises again.
        const auto scores = batch.targets.size() > 1 ? logits.add(batch.targets.back()) : logits;
        return at::cross_entropy_loss(scores, batch.targets.front(), {}, at::Reduction::None).dot(batch.shares);
    }

    /// KL(p‖q) + KL(q‖p) = Σ (p − q)·(log p − log q).
    at::Tensor divergence(const MicroBatch& batch, const at::Tensor& first, const at::Tensor& second) const override {
        const auto one = first.log_softmax(1);
        const auto other = second.log_softmax(1);
        return one.exp().sub(other.exp()).mul(one.sub(other)).sum().div(batch.batch_rows);
    }
};

} // namespace

const Task& classification_training() {
    static const ClassificationTask task;
    return task;
}

} // namespace eigenscope::train
