#include "core/spec/methods/repina_parameters.hpp"

namespace eigenscope::spec {

Method declare_repina_identity() {
    return {.name = "repina-i",
            .title = "REPINA-I",
            .aim = Aim::retention,
            .gist = "Holds the vectors in place",
            .summary = "Penalises the distance between one layer's representation and the pre-trained model's",
            .parameters = repina_identity_parameters,
            .settle = settle_repina,
            .check = check_repina,
            .remedy = repina_remedy};
}

Method declare_repina_mlp() {
    return {.name = "repina-mlp",
            .title = "REPINA-MLP",
            .aim = Aim::retention,
            .gist = "Keeps the vectors recoverable",
            .summary = "Penalises the error with which a small MLP recovers the pre-trained representation from the "
                       "fine-tuned one",
            .parameters = repina_mlp_parameters,
            .settle = settle_repina,
            .check = check_repina,
            .remedy = repina_remedy};
}

} // namespace eigenscope::spec
