#include "core/spec/methods.hpp"

namespace eigenscope::spec {

Method declare_plain() {
    return {
        .name = "std", .title = "STD++", .summary = "Standard fine-tuning of all weights, with bias-corrected AdamW"};
}

Method declare_reweight() {
    return {.name = "reweight",
            .title = "STD++ (ReW)",
            .summary = "Standard fine-tuning that down-weights the examples that a bias-only model, trained to pick up "
                       "shortcuts, gets right",
            .debias = "reweight"};
}

Method declare_poe() {
    return {.name = "poe",
            .title = "STD++ (PoE)",
            .summary = "Standard fine-tuning in a product of experts with a bias-only model, which is trained to pick "
                       "up shortcuts",
            .debias = "poe"};
}

} // namespace eigenscope::spec
