#include "core/train/head_retraining.hpp"

#include "core/base/random.hpp"
#include "core/train/batches.hpp"
#include "core/train/inference.hpp"
#include "core/train/optimiser.hpp"

#include <ATen/core/grad_mode.h>

namespace eigenscope::train {
namespace {

/// The body stays declared but empty.
void draw_head(model::Model& model, std::uint64_t seed) {
    for (auto& weight : model.weights()) {
        weight.trained = weight.role != model::Role::body;
        if (weight.trained) {
            weight.value =
                model::fresh_value(weight, model.config().initializer_range, seed).to(model.compute().device);
        }
    }
}

} // namespace

std::vector<Matrix> retrain_head(const HeadJob& job, std::span<const Matrix> queries, const Progress& progress) {
    const auto& settings = job.settings;
    const auto compute = model::choose_compute(settings.device, "fp32");
    model::Model model(settings.applied_to(spec::read_model_config(job.model_folder)), job.classes, compute);
    draw_head(model, derive_seed(job.seed, "head"));
    const auto vectors = head_inputs(model, job.vectors);
    Batches batches({settings, job.seed, job.vectors.rows, job.classes, job.labels, job.bias_log_probabilities},
                    compute);
    Optimiser optimiser(model.weights(), settings, compute);

    const at::AutoGradMode with_gradients(true);
    const int total_steps = settings.total_steps(job.vectors.rows);
    for (int step = 0; step < total_steps; ++step) {
        progress.advance("Retraining the head", step, total_steps);
        const auto parts = batches.after(step, settings.micro_batch_size);
        auto loss = vectors.new_zeros({}, vectors.options().dtype(at::kDouble));
        for (const auto& part : parts) {
            model::Dropout dropout(part.dropout_seed, compute.device);
            const auto logits =
                (*model.network().head)(vectors.index_select(0, compute.indices(part.indices)), dropout);
            const auto part_loss = part.task_loss(logits);
            part_loss.backward();
            loss += part_loss.detach();
        }
        const auto gradient_norm = optimiser.update(step + 1, scheduled_rate(settings, step, total_steps), loss);
        check_finite(loss.item<double>(), gradient_norm.item<double>(), step + 1, parts);
        optimiser.clear_gradients();
    }

    std::vector<Matrix> logits;
    for (const auto& query : queries) {
        logits.push_back(head_logits(model, query));
    }
    return logits;
}

} // namespace eigenscope::train
