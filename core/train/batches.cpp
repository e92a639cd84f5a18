#include "core/train/batches.hpp"

#include "core/base/error.hpp"
#include "core/base/not_finite.hpp"
#include "core/base/random.hpp"

#include <ATen/core/Reduction.h>
#include <ATen/ops/binary_cross_entropy_with_logits.h>
#include <ATen/ops/cross_entropy_loss.h>
#include <ATen/ops/tensor.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace eigenscope::train {
namespace {

void check_labels(const TrainingData& data) {
    if (data.loss != spec::Loss::cross_entropy) {
        if (data.targets->values.size() != data.rows * data.classes) {
            throw InputError("there are {} training rows and {} outputs, but {} targets", data.rows, data.classes,
                             data.targets->values.size());
        }
        return;
    }
    if (data.labels.size() != data.rows) {
        throw InputError("there are {} training rows but {} labels", data.rows, data.labels.size());
    }
    for (std::size_t row = 0; row < data.rows; ++row) {
        if (const int label = data.labels[row]; label < 0 || label >= data.classes) {
            throw InputError("training row {} has the class {}, but the head has {} outputs", row + 1, label,
                             data.classes);
        }
    }
}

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

} // namespace

at::Tensor MicroBatch::task_loss(const at::Tensor& logits) const {
    if (loss == spec::Loss::squared_error) {
        return logits.sub(labels).square().mean(1).dot(shares);
    }
    if (loss == spec::Loss::binary_cross_entropy) {
        return at::binary_cross_entropy_with_logits(logits, labels, {}, {}, at::Reduction::None).mean(1).dot(shares);
    }
    // Multiplying two experts' probabilities is adding their logits, since the softmax normalises again.
    const auto scores = expert.defined() ? logits.add(expert) : logits;
    return at::cross_entropy_loss(scores, labels, {}, at::Reduction::None).dot(shares);
}

at::Tensor MicroBatch::divergence(const at::Tensor& first, const at::Tensor& second) const {
    if (loss == spec::Loss::squared_error) {
        return first.sub(second).square().sum().div(batch_rows);
    }
    // KL(p‖q) + KL(q‖p) = Σ (p − q)·(log p − log q). It is averaged over the labels, as in the loss.
    if (loss == spec::Loss::binary_cross_entropy) {
        return first.sigmoid().sub(second.sigmoid()).mul(first.sub(second)).mean(1).sum().div(batch_rows);
    }
    const auto one = first.log_softmax(1);
    const auto other = second.log_softmax(1);
    return one.exp().sub(other.exp()).mul(one.sub(other)).sum().div(batch_rows);
}

Batches::Batches(const TrainingData& data) : data_(data) {
    check_labels(data);
    if (data.settings.debias != "none" && data.settings.total_steps(data.rows) > 0) {
        check_bias(data);
    }
}

std::vector<MicroBatch> Batches::after(int step, int part_rows, const model::Compute& compute) {
    const auto batch = rows_after(step);
    const auto shares = compute.upload(at::tensor(shares_of(batch)));
    const auto step_seed = derive_seed(data_.seed, "step", step);
    const auto most_rows = part_rows > 0 ? part_rows : std::ssize(batch);

    std::vector<MicroBatch> parts;
    for (std::int64_t first = 0; first < std::ssize(batch); first += most_rows) {
        const auto rows = batch.subspan(first, std::min(most_rows, std::ssize(batch) - first));
        parts.push_back({.indices = {rows.begin(), rows.end()},
                         .loss = data_.loss,
                         .labels = compute.upload(labels_of(rows)),
                         .shares = shares.narrow(0, first, std::ssize(rows)),
                         .expert = data_.settings.debias == "poe"
                                       ? compute.upload(rows_of(data_.bias_log_probabilities, rows))
                                       : at::Tensor(),
                         .batch_rows = std::ssize(batch),
                         .dropout_seed = derive_seed(step_seed, "dropout", parts.size()),
                         .method_seed = derive_seed(step_seed, "method", parts.size())});
    }
    return parts;
}

std::span<const std::int64_t> Batches::rows_after(int step) {
    const auto& settings = data_.settings;
    const int steps_per_epoch = settings.steps_per_epoch(data_.rows);
    if (const int epoch = step / steps_per_epoch; epoch != ordered_epoch_) {
        order_.resize(data_.rows);
        std::iota(order_.begin(), order_.end(), 0);
        if (settings.shuffle) {
            Random(derive_seed(data_.seed, "order", epoch)).shuffle(order_);
        }
        ordered_epoch_ = epoch;
    }
    const auto rest = std::span(order_).subspan(static_cast<std::size_t>(step % steps_per_epoch) * settings.batch_size);
    return rest.first(std::min<std::size_t>(settings.batch_size, rest.size()));
}

std::vector<float> Batches::shares_of(std::span<const std::int64_t> batch) const {
    std::vector<float> shares(batch.size(), 1);
    if (data_.settings.debias == "reweight") {
        std::ranges::transform(batch, shares.begin(), [&](std::int64_t row) {
            return -std::expm1(data_.bias_log_probabilities.row(row)[data_.labels[row]]);
        });
    }
    const double total =
        data_.settings.debias_scale == "batch" ? batch.size() : std::accumulate(shares.begin(), shares.end(), 0.0);
    for (auto& share : shares) {
        share = total > 0 ? static_cast<float>(share / total) : 0;
    }
    return shares;
}

at::Tensor Batches::labels_of(std::span<const std::int64_t> rows) const {
    if (data_.loss != spec::Loss::cross_entropy) {
        return rows_of(*data_.targets, rows);
    }
    std::vector<std::int64_t> labels(rows.size());
    std::ranges::transform(rows, labels.begin(), [&](std::int64_t row) { return data_.labels[row]; });
    return at::tensor(labels, at::kLong);
}

at::Tensor Batches::rows_of(const Matrix& matrix, std::span<const std::int64_t> rows) const {
    std::vector<float> values;
    for (const auto row : rows) {
        std::ranges::copy(matrix.row(row), std::back_inserter(values));
    }
    return at::tensor(values).view({std::ssize(rows), data_.classes});
}

void check_finite(double loss, double gradient_norm, int step, std::span<const std::int64_t> rows) {
    if (!std::isfinite(loss) || !std::isfinite(gradient_norm)) {
        throw NotFinite(std::isfinite(loss) ? "gradient" : "loss", step, {rows.begin(), rows.end()});
    }
}

} // namespace eigenscope::train
