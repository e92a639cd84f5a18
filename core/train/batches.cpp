#include "core/train/batches.hpp"

#include "core/base/error.hpp"
#include "core/base/not_finite.hpp"
#include "core/base/random.hpp"
#include "core/train/task.hpp"

#include <ATen/ops/tensor.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace eigenscope::train {

Batches::Batches(const TrainingData& data) : data_(data) {
    data.task.check(data);
    if (data.pairs != nullptr && !data.pairs->rows.empty()) {
        data_.answers.resize(data.texts.size());
        for (const spec::Pair& pair : data.pairs->rows) {
            data_.answers[pair.first].push_back(pair.second);
        }
        std::ranges::for_each(data_.answers, std::ranges::sort);
    }
}

std::vector<MicroBatch> Batches::after(int step, int part_rows, const model::Compute& compute) {
    const auto& task = data_.task;
    const auto batch = rows_after(step);
    const auto texts = task.texts_of(batch, data_);
    const auto shares = compute.upload(at::tensor(task.shares_of(batch, data_)));
    const auto targets_of = [&](std::span<const std::int64_t> rows) {
        auto targets = task.targets_of(rows, data_);
        std::ranges::transform(targets, targets.begin(), [&](const at::Tensor& own) { return compute.upload(own); });
        return targets;
    };
    const auto step_seed = derive_seed(data_.seed, "step", step);
    const auto size = std::ssize(batch);
    const auto most_rows = part_rows > 0 ? part_rows : size;
    std::vector<MicroBatch> parts;
    for (std::int64_t first = 0; first < size; first += most_rows) {
        const auto count = std::min(most_rows, size - first);
        // Rows may share their texts, so a part has its share of the batch's texts, which may be none.
        const auto text_at = [&](std::int64_t row) { return texts.begin() + row * std::ssize(texts) / size; };
        if (text_at(first) == text_at(first + count)) {
            continue;
        }
        MicroBatch part{.task = &task,
                        .texts = {text_at(first), text_at(first + count)},
                        .shares = task.compares_texts() ? shares : shares.narrow(0, first, count),
                        .batch_rows = size,
                        .batch_texts = std::ssize(texts),
                        .dropout_seed = derive_seed(step_seed, "dropout", parts.size()),
                        .method_seed = derive_seed(step_seed, "method", parts.size())};
        part.targets = !task.compares_texts() ? targets_of(batch.subspan(first, count))
                       : parts.empty()        ? targets_of(batch)
                                              : parts.front().targets;
        parts.push_back(std::move(part));
    }
    return parts;
}

std::vector<std::int64_t> Batches::texts_after(int step) {
    return data_.task.texts_of(rows_after(step), data_);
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
        data_.task.arrange(order_, data_);
        ordered_epoch_ = epoch;
    }
    const auto rest = std::span(order_).subspan(static_cast<std::size_t>(step % steps_per_epoch) * settings.batch_size);
    return rest.first(std::min<std::size_t>(settings.batch_size, rest.size()));
}

void check_finite(double loss, double gradient_norm, int step, std::span<const std::int64_t> rows) {
    if (!std::isfinite(loss) || !std::isfinite(gradient_norm)) {
        throw NotFinite(std::isfinite(loss) ? "gradient" : "loss", step, {rows.begin(), rows.end()});
    }
}

} // namespace eigenscope::train
