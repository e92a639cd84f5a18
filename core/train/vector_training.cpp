#include "core/train/vector_training.hpp"

#include "core/train/optimiser.hpp"
#include "core/train/task.hpp"

#include <ATen/core/grad_mode.h>
#include <ATen/ops/linear.h>
#include <ATen/ops/zeros.h>

namespace eigenscope::train {

void train_on_vectors(const model::Weights& weights, const std::function<at::Tensor(const MicroBatch&)>& logits_of,
                      const TrainingData& data, const model::Compute& compute, const Progress& progress) {
    const auto& settings = data.settings;
    const int total_steps = settings.total_steps(data.rows);
    Batches batches(data);
    Optimiser optimiser(weights, settings, total_steps, compute);
    const at::AutoGradMode with_gradients(true);
    for (int step = 0; step < total_steps; ++step) {
        progress.advance("Training a head", step, total_steps);
        const auto parts = batches.after(step, settings.micro_batch_size, compute);
        auto loss = at::zeros({}, at::dtype(at::kDouble).device(compute.device));
        for (const auto& part : parts) {
            const auto part_loss = data.task.loss(part, logits_of(part));
            part_loss.backward();
            loss += part_loss.detach();
        }
        const auto gradient_norm = optimiser.update(loss);
        check_finite(loss.item<double>(), gradient_norm.item<double>(), step + 1, batches.rows_after(step));
        optimiser.clear_gradients();
    }
}

LinearValues train_linear(const LinearValues& start, const at::Tensor& vectors, const TrainingData& data,
                          const model::Compute& compute, const Progress& progress) {
    model::Weights weights;
    const auto add = [&](const at::Tensor& value) {
        weights.push_back({.shape = value.sizes().vec(),
                           .role = model::Role::head,
                           .value = value.detach().clone().to(compute.device)});
    };
    add(start.matrix);
    if (start.bias.defined()) {
        add(start.bias);
    }
    const auto bias = [&] { return start.bias.defined() ? weights[1].value : at::Tensor(); };
    const auto logits_of = [&](const MicroBatch& part) {
        return at::linear(vectors.index_select(0, compute.indices(part.texts)), weights[0].value, bias());
    };
    train_on_vectors(weights, logits_of, data, compute, progress);
    return {weights[0].value.detach(), start.bias.defined() ? bias().detach() : at::Tensor()};
}

} // namespace eigenscope::train
