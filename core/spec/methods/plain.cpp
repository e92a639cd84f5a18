#include "core/spec/methods.hpp"

namespace eigenscope::spec {

Method declare_plain() {
    return {.name = "std", .title = "STD++", .summary = "Plain fine-tuning with bias-corrected AdamW"};
}

Method declare_reweight() {
    return {.name = "reweight",
            .title = "STD++ (ReW)",
            .summary = "Gives less weight to rows that a bias-only model gets right",
            .debias = "reweight"};
}

Method declare_poe() {
    return {.name = "poe",
            .title = "STD++ (PoE)",
            .summary = "Trains as a product of experts with a bias-only model",
            .debias = "poe"};
}

} // namespace eigenscope::spec
