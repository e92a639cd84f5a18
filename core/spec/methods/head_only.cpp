#include "core/spec/methods/shared_parameters.hpp"

namespace eigenscope::spec {
namespace {

std::vector<Parameter> head_only_parameters(const ModelConfig& model) {
    return {top_layers_parameter(model, "Number of top layers that are trained along with the head", 0, 0)};
}

} // namespace

Method declare_head_only() {
    return {.name = "head-only",
            .title = "Head only",
            .summary = "Freezes the model, and trains only the head and optionally the top layers",
            .cost = 0.35,
            .parameters = head_only_parameters,
            .rates = {{"learning_rate", 1e-4}, {"head_learning_rate", 1e-3}}};
}

} // namespace eigenscope::spec
