#include "core/train/head_retraining.hpp"

#include "core/base/random.hpp"
#include "core/spec/task_traits.hpp"
#include "core/train/inference.hpp"
#include "core/train/trainer.hpp"
#include "core/train/vector_training.hpp"

#include <ATen/ops/linear.h>
#include <ATen/ops/zeros.h>

namespace eigenscope::train {
namespace {

/// Initialises only the head and the pooler. The body's weights stay declared but empty.
void draw_head(model::Model& model, std::uint64_t seed) {
    for (auto& weight : model.weights()) {
        weight.trained = weight.role == model::Role::head || weight.role == model::Role::pooler;
        if (weight.trained) {
            weight.value =
                model::fresh_value(weight, model.config().initializer_range, seed).to(model.compute().device);
        }
    }
}

TrainingData training_data_of(const HeadTraining& setup) {
    const auto& task = find_task(spec::first_kind_with(spec::Capability::class_predictions).name);
    return {task,
            setup.settings,
            setup.seed,
            setup.vectors.rows,
            setup.classes,
            setup.labels,
            setup.bias_log_probabilities};
}

} // namespace

std::vector<Matrix> retrain_head(const HeadTraining& setup, std::span<const Matrix> queries, const Progress& progress) {
    const auto& settings = setup.settings;
    const auto compute = model::choose_compute(settings.device, "fp32");
    model::Model model(settings.applied_to(spec::read_model_config(setup.model_folder)), setup.classes, compute);
    draw_head(model, derive_seed(setup.seed, "head"));
    const auto vectors = head_inputs(model, setup.vectors);
    const auto logits_of = [&](const MicroBatch& part) {
        model::restart_dropout(part.dropout_seed, compute);
        model::Dropout dropout(part.dropout_seed, compute);
        return (*model.network().head)(vectors.index_select(0, compute.indices(part.texts)), dropout);
    };
    train_on_vectors(model.weights(), logits_of, training_data_of(setup), compute, progress);

    std::vector<Matrix> logits;
    for (const auto& query : queries) {
        logits.push_back(head_logits(model, query));
    }
    return logits;
}

Matrix train_linear_head(const HeadTraining& setup, const Matrix& queries, const Progress& progress) {
    const auto compute = model::choose_compute("cpu", "fp32");
    const auto config = spec::read_model_config(setup.model_folder);
    const LinearValues start{model::draw_normal({setup.classes, config.hidden_size}, config.initializer_range,
                                                derive_seed(setup.seed, "probe")),
                             at::zeros(setup.classes)};
    const auto trained =
        train_linear(start, as_tensor(setup.vectors, config.hidden_size), training_data_of(setup), compute, progress);
    Matrix logits;
    append_rows(logits, at::linear(as_tensor(queries, config.hidden_size), trained.matrix, trained.bias));
    return logits;
}

} // namespace eigenscope::train
