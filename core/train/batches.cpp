#include "core/train/batches.hpp"

#include "core/base/error.hpp"
#include "core/base/not_finite.hpp"
#include "core/base/random.hpp"

#include <ATen/core/Reduction.h>
#include <ATen/ops/cross_entropy_loss.h>
#include <ATen/ops/tensor.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace eigenscope::train {
namespace {

void check_labels(const Lesson& lesson) {
    if (lesson.labels.size() != lesson.rows) {
        throw InputError("there are {} training rows but {} labels", lesson.rows, lesson.labels.size());
    }
    for (std::size_t row = 0; row < lesson.rows; ++row) {
        if (const int label = lesson.labels[row]; label < 0 || label >= lesson.classes) {
            throw InputError("training row {} has the class {}, but the head has {} outputs", row + 1, label,
                             lesson.classes);
        }
    }
}

void check_bias(const Lesson& lesson) {
    const auto& bias = lesson.bias_log_probabilities;
    if (bias.rows != lesson.rows || std::cmp_not_equal(bias.columns, lesson.classes)) {
        throw InputError("debias = \"{}\" needs the bias-only model's output for {} rows and {} classes, not {} and {}",
                         lesson.settings.debias, lesson.rows, lesson.classes, bias.rows, bias.columns);
    }
    if (!std::ranges::all_of(bias.values, [](float value) { return std::isfinite(value) && value <= 0; })) {
        throw InputError("the bias-only model's output is not all finite log-probabilities");
    }
}

} // namespace

at::Tensor MicroBatch::task_loss(const at::Tensor& logits) const {
    // Multiplying two experts' probabilities is adding their logits, since the softmax normalises again.
    const auto scores = expert.defined() ? logits.add(expert) : logits;
    return at::cross_entropy_loss(scores, labels, {}, at::Reduction::None).dot(shares);
}

Batches::Batches(const Lesson& lesson, const model::Compute& compute) : lesson_(lesson), compute_(compute) {
    check_labels(lesson);
    if (lesson.settings.debias != "none" && lesson.settings.total_steps(lesson.rows) > 0) {
        check_bias(lesson);
    }
}

std::vector<MicroBatch> Batches::after(int step, int part_rows) {
    const auto batch = rows_after(step);
    const auto shares = compute_.upload(at::tensor(shares_of(batch)));
    const auto step_seed = derive_seed(lesson_.seed, "step", step);
    const auto most_rows = part_rows > 0 ? part_rows : std::ssize(batch);

    std::vector<MicroBatch> parts;
    for (std::int64_t first = 0; first < std::ssize(batch); first += most_rows) {
        const auto rows = batch.subspan(first, std::min(most_rows, std::ssize(batch) - first));
        std::vector<std::int64_t> labels(rows.size());
        std::ranges::transform(rows, labels.begin(), [&](std::int64_t row) { return lesson_.labels[row]; });
        parts.push_back({.indices = {rows.begin(), rows.end()},
                         .labels = compute_.indices(labels),
                         .shares = shares.narrow(0, first, std::ssize(rows)),
                         .expert = expert_for(rows),
                         .batch_rows = std::ssize(batch),
                         .dropout_seed = derive_seed(step_seed, "dropout", parts.size()),
                         .method_seed = derive_seed(step_seed, "method", parts.size())});
    }
    return parts;
}

std::span<const std::int64_t> Batches::rows_after(int step) {
    const auto& settings = lesson_.settings;
    const int steps_per_epoch = settings.steps_per_epoch(lesson_.rows);
    if (const int epoch = step / steps_per_epoch; epoch != ordered_epoch_) {
        order_.resize(lesson_.rows);
        std::iota(order_.begin(), order_.end(), 0);
        if (settings.shuffle) {
            Random(derive_seed(lesson_.seed, "order", epoch)).shuffle(order_);
        }
        ordered_epoch_ = epoch;
    }
    const auto rest = std::span(order_).subspan(static_cast<std::size_t>(step % steps_per_epoch) * settings.batch_size);
    return rest.first(std::min<std::size_t>(settings.batch_size, rest.size()));
}

std::vector<float> Batches::shares_of(std::span<const std::int64_t> batch) const {
    std::vector<float> shares(batch.size(), 1);
    if (lesson_.settings.debias == "reweight") {
        std::ranges::transform(batch, shares.begin(), [&](std::int64_t row) {
            return -std::expm1(lesson_.bias_log_probabilities.row(row)[lesson_.labels[row]]);
        });
    }
    const double total =
        lesson_.settings.debias_scale == "batch" ? batch.size() : std::accumulate(shares.begin(), shares.end(), 0.0);
    for (auto& share : shares) {
        share = total > 0 ? static_cast<float>(share / total) : 0;
    }
    return shares;
}

at::Tensor Batches::expert_for(std::span<const std::int64_t> rows) const {
    if (lesson_.settings.debias != "poe") {
        return {};
    }
    std::vector<float> values;
    for (const auto row : rows) {
        std::ranges::copy(lesson_.bias_log_probabilities.row(row), std::back_inserter(values));
    }
    return compute_.upload(at::tensor(values).view({std::ssize(rows), lesson_.classes}));
}

void check_finite(double loss, double gradient_norm, int step, const std::vector<MicroBatch>& parts) {
    if (std::isfinite(loss) && std::isfinite(gradient_norm)) {
        return;
    }
    std::vector<std::int64_t> rows;
    for (const auto& part : parts) {
        rows.insert(rows.end(), part.indices.begin(), part.indices.end());
    }
    throw NotFinite(std::isfinite(loss) ? "gradient" : "loss", step, std::move(rows));
}

} // namespace eigenscope::train
