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

std::vector<double> relative_changes(const model::Model& model, const model::Model& pretrained) {
    const at::NoGradGuard no_gradients;
    std::vector<double> moved(model.config().layers + 1);
    std::vector<double> sizes(moved.size());
    for (const auto& weight : model.weights()) {
        const auto start = std::ranges::find(pretrained.weights(), weight.name, &model::Weight::name);
        if (weight.role == model::Role::body && start != pretrained.weights().end() && start->shape == weight.shape) {
            // Rows are summed in float32, and their sums in float64.
            const auto squares = [](const at::Tensor& values) {
                return values.norm(2, -1).to(at::kDouble).square().sum().item<double>();
            };
            const at::Tensor before = start->value.to(weight.value.device());
            const std::size_t layer = std::min<std::size_t>(weight.layer, moved.size() - 1);
            moved[layer] += squares(weight.value.sub(before));
            sizes[layer] += squares(before);
        }
    }
    std::ranges::transform(moved, sizes, moved.begin(), [](double own, double size) { return std::sqrt(own / size); });
    return moved;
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
