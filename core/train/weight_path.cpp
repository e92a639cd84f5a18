#include "core/train/weight_path.hpp"

#include "core/base/error.hpp"

#include <ATen/core/grad_mode.h>

namespace eigenscope::train {

NamedValues pretrained_values(const model::Model& model) {
    NamedValues values;
    for (const auto& weight : model.weights()) {
        if (weight.pretrained) {
            values[weight.name] = weight.value.detach().to(at::kCPU, at::kFloat, /*non_blocking=*/false, /*copy=*/true);
        }
    }
    return values;
}

void scale_changes(const model::Model& model, const NamedValues& pretrained, double factor) {
    const at::NoGradGuard no_gradients;
    for (const auto& weight : model.weights()) {
        const auto start = pretrained.find(weight.name);
        if (start != pretrained.end() && start->second.sizes() == weight.value.sizes()) {
            weight.assign(start->second.to(weight.value.device()).lerp(weight.value, factor));
        } else if (start != pretrained.end() && weight.role != model::Role::head) {
            throw InputError("the fine-tuned and the pre-trained weights cannot be mixed, as {} has another shape in "
                             "each. Tokens may have been added",
                             weight.name);
        }
    }
    for (const auto* layer : model.network().query_and_value_layers()) {
        if (layer->low_rank) {
            layer->low_rank->up->assign(layer->low_rank->up->value.mul(factor));
        }
    }
}

} // namespace eigenscope::train
