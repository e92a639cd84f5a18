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
