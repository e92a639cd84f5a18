#include "core/spec/methods.hpp"

namespace eigenscope::spec {

Method declare_plain() {
    return {.name = "std",
            .title = "STD++",
            .aim = Aim::baseline,
            .gist = "Plain fine-tuning",
            .summary = "Standard fine-tuning of all weights, with bias-corrected AdamW"};
}

Method declare_reweight() {
    return {.name = "reweight",
            .title = "STD++ (ReW)",
            .aim = Aim::debiasing,
            .gist = "Down-weights easy rows",
            .summary = "Standard fine-tuning that down-weights the examples that a bias-only model, trained to pick up "
                       "shortcuts, gets right",
            .debias = "reweight"};
}

Method declare_poe() {
    return {.name = "poe",
            .title = "STD++ (PoE)",
            .aim = Aim::debiasing,
            .gist = "Trains beside a biased model",
            .summary = "Standard fine-tuning in a product of experts with a bias-only model, which is trained to pick "
                       "up shortcuts",
            .debias = "poe"};
}

} // namespace eigenscope::spec
