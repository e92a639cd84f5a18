#include "core/base/random.hpp"
#include "core/train/method.hpp"

#include <ATen/ops/zeros.h>

#include <cmath>

// The parameter-efficient methods, as `peft` defines them. They change the model and need no hook.

namespace eigenscope::train {
namespace {

/// Freezes all pre-trained weights but the head's. A pooler is trained only if it is new.
void freeze_pretrained_body(model::Model& model) {
    for (auto& weight : model.weights()) {
        weight.trained = weight.trained && (weight.role == model::Role::head || !weight.pretrained);
    }
}

std::unique_ptr<Method> tune_virtual_tokens(const MethodSetup& setup, model::Weight& (model::Model::*add)(int)) {
    freeze_pretrained_body(setup.model);
    auto& table = (setup.model.*add)(spec::integer_of(setup.parameters, "tokens"));
    table.value =
        model::draw_normal(table.shape, 1, derive_seed(setup.seed, table.name)).to(setup.model.compute().device);
    return std::make_unique<Method>();
}

} // namespace

std::unique_ptr<Method> make_lora(const MethodSetup& setup) {
    auto& model = setup.model;
    freeze_pretrained_body(model);
    const int rank = spec::integer_of(setup.parameters, "rank");
    for (auto* layer : model.network().query_and_value_layers()) {
        const auto outputs = layer->weight->shape[0];
        const auto inputs = layer->weight->shape[1];
        const auto name = layer->weight->name.substr(0, layer->weight->name.rfind('.'));
        const auto down = model::draw_uniform({rank, inputs}, 1 / std::sqrt(inputs), derive_seed(setup.seed, name));
        const auto add = [&](const char* suffix, const at::Tensor& value) {
            auto& weight = model.add_weight(name + suffix, model::Role::adapter, value);
            weight.layer = layer->weight->layer;
            return &weight;
        };
        layer->low_rank = {.down = add(".lora_A.weight", down),
                           .up = add(".lora_B.weight", at::zeros({outputs, rank})),
                           .scale = spec::number_of(setup.parameters, "alpha") / rank};
    }
    return std::make_unique<Method>();
}

std::unique_ptr<Method> make_prefix_tuning(const MethodSetup& setup) {
    return tune_virtual_tokens(setup, &model::Model::add_prefix);
}

std::unique_ptr<Method> make_prompt_tuning(const MethodSetup& setup) {
    return tune_virtual_tokens(setup, &model::Model::add_prompt);
}

} // namespace eigenscope::train
