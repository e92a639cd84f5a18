#include "core/train/task.hpp"

#include "core/base/error.hpp"
#include "core/spec/task_traits.hpp"
#include "core/train/inference.hpp"

#include <ATen/ops/tensor.h>

#include <algorithm>
#include <array>

namespace eigenscope::train {

#define TASK(name) const Task& name##_training();
#include "core/spec/tasks/list.inc"
#undef TASK

const Task& find_task(std::string_view kind) {
    constexpr std::array tasks = {
#define TASK(name) name##_training,
#include "core/spec/tasks/list.inc"
#undef TASK
    };
    return tasks.at(spec::task_position(kind))();
}

std::vector<std::int64_t> Task::texts_of(std::span<const std::int64_t> rows, const TrainingData& /*data*/) const {
    return {rows.begin(), rows.end()};
}

std::vector<float> Task::shares_of(std::span<const std::int64_t> batch, const TrainingData& /*data*/) const {
    std::vector shares(batch.size(), static_cast<float>(1 / static_cast<double>(batch.size())));
    return shares;
}

TaskOutput Task::forward(const model::Model& model, const MicroBatch& batch, const model::Request& request) const {
    TaskOutput output{.encoded = model.forward(*batch.inputs, request)};
    output.predictions = output.encoded.logits;
    return output;
}

void ValueTask::check(const TrainingData& data) const {
    if (const auto targets = data.labels.values.values.size(); targets != data.rows * data.classes) {
        throw InputError("there are {} training rows and {} outputs, but {} targets", data.rows, data.classes, targets);
    }
}

std::vector<at::Tensor> ValueTask::targets_of(std::span<const std::int64_t> rows, const TrainingData& data) const {
    return {select_rows(data.labels.values, rows)};
}

void ValueTask::start_bias(const TrainingSetup& setup, const model::Model& model,
                           const std::function<at::Tensor(const at::Tensor& labels)>& best_constant) {
    if (const auto* bias = model.network().head->output.bias; !setup.keep_head && bias && !setup.labels.empty()) {
        bias->assign(best_constant(as_tensor(setup.labels.values, setup.classes).to(at::kDouble)).to(at::kFloat));
    }
}

at::Tensor select_rows(const Matrix& matrix, std::span<const std::int64_t> rows) {
    std::vector<float> values;
    for (const auto row : rows) {
        std::ranges::copy(matrix.row(row), std::back_inserter(values));
    }
    return at::tensor(values).view({std::ssize(rows), static_cast<std::int64_t>(matrix.columns)});
}

} // namespace eigenscope::train
