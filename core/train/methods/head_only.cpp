#ifdef EIGENSCOPE_DECLARING

#include "core/spec/method_parameters.hpp"

namespace eigenscope::spec {
namespace {

std::vector<Parameter> head_only_parameters(const ModelConfig& model) {
    return {top_layers_parameter(model, "Top blocks that are trained with the head", 0, 0)};
}

} // namespace

Method declare_head_only() {
    return {.name = "head-only",
            .title = "Head only",
            .summary = "Trains the head, and optionally the top blocks",
            .cost = 0.35,
            .parameters = head_only_parameters,
            .rates = {{"learning_rate", 1e-4}, {"head_learning_rate", 1e-3}}};
}

} // namespace eigenscope::spec

#else

#include "core/train/method.hpp"

namespace eigenscope::train {

std::unique_ptr<Method> make_head_only(const MethodSetup& setup) {
    const int frozen_layers = setup.model.config().layers - spec::integer_of(setup.parameters, "layers");
    for (auto& weight : setup.model.weights()) {
        const bool is_body =
            weight.role == model::Role::body || (weight.role == model::Role::adapter && weight.pretrained);
        weight.trained = weight.trained && (!is_body || weight.layer > frozen_layers);
    }
    return std::make_unique<Method>();
}

} // namespace eigenscope::train

#endif
