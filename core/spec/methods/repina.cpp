#include "core/spec/methods/repina_parameters.hpp"

namespace eigenscope::spec {

Method declare_repina_identity() {
    return {.name = "repina-i",
            .title = "REPINA-I",
            .summary = "Keeps one layer's vector near the pre-trained model's",
            .parameters = repina_identity_parameters,
            .settle = settle_repina,
            .check = check_repina,
            .remedy = repina_remedy};
}

Method declare_repina_mlp() {
    return {.name = "repina-mlp",
            .title = "REPINA-MLP",
            .summary = "Keeps a layer's pre-trained vector recoverable by an MLP",
            .parameters = repina_mlp_parameters,
            .settle = settle_repina,
            .check = check_repina,
            .remedy = repina_remedy};
}

} // namespace eigenscope::spec
