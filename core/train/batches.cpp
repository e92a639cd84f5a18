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
    if (const int part = data.settings.micro_batch_size;
        data.task.needs_whole_batch() && part > 0 && part < data.settings.batch_size) {
        throw InputError("the task's loss compares all rows of a batch, so it cannot take them {} at a time; remove "
                         "micro_batch_size",
                         part);
    }
}

std::vector<MicroBatch> Batches::after(int step, int part_rows, const model::Compute& compute) {
    const auto& task = data_.task;
    const auto batch = rows_after(step);
    const auto batch_texts = std::ssize(task.texts_of(batch, data_));
    const auto shares = compute.upload(at::tensor(task.shares_of(batch, data_)));
    const auto step_seed = derive_seed(data_.seed, "step", step);
    const auto most_rows = part_rows > 0 ? part_rows : std::ssize(batch);

    std::vector<MicroBatch> parts;
    for (std::int64_t first = 0; first < std::ssize(batch); first += most_rows) {
        const auto rows = batch.subspan(first, std::min(most_rows, std::ssize(batch) - first));
        parts.push_back({.task = &task,
                         .texts = task.texts_of(rows, data_),
                         .shares = shares.narrow(0, first, std::ssize(rows)),
                         .batch_rows = std::ssize(batch),
                         .batch_texts = batch_texts,
                         .dropout_seed = derive_seed(step_seed, "dropout", parts.size()),
                         .method_seed = derive_seed(step_seed, "method", parts.size())});
        for (const auto& target : task.targets_of(rows, data_)) {
            parts.back().targets.push_back(compute.upload(target));
        }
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
