#include "core/spec/methods.hpp"

#include "core/base/error.hpp"
#include "core/base/strings.hpp"
#include "core/spec/method_parameters.hpp"
#include "core/spec/repina_parameters.hpp"

namespace eigenscope::spec {

const std::vector<Method>& methods() {
    static const std::vector<Method> declared = {
        {.name = "std", .title = "STD++", .summary = "Plain fine-tuning with bias-corrected AdamW"},
        {.name = "repina-i",
         .title = "REPINA-I",
         .summary = "Keeps one layer's vector near the pre-trained model's",
         .parameters = repina_identity_parameters,
         .settle = settle_repina,
         .check = check_repina,
         .remedy = repina_remedy},
        {.name = "repina-mlp",
         .title = "REPINA-MLP",
         .summary = "Keeps the pre-trained top vector recoverable by an MLP",
         .parameters = repina_mlp_parameters,
         .settle = settle_repina,
         .check = check_repina,
         .remedy = repina_remedy},
        {.name = "wc",
         .title = "WC",
         .summary = "Weight consolidation: keeps the weights near the pre-trained ones",
         .parameters = consolidation_parameters},
        {.name = "r3f",
         .title = "R3F",
         .summary = "Keeps predictions steady under noise on the word vectors",
         .cost = 2,
         .parameters = r3f_parameters},
        {.name = "reinit",
         .title = "ReInit",
         .summary = "Draws the top blocks afresh before fine-tuning",
         .parameters = reinit_parameters},
        {.name = "da",
         .title = "DA",
         .summary = "Data augmentation: also trains on noisy word vectors",
         .cost = 2,
         .parameters = augmentation_parameters},
        {.name = "scl",
         .title = "SCL",
         .summary = "Supervised contrastive learning: draws each class's vectors together",
         .parameters = contrastive_parameters,
         .check = check_contrastive},
        {.name = "lp-ft",
         .title = "LP-FT",
         .summary = "Linear probing, then fine-tuning: first fits the head's last layer to the frozen encoder",
         .cost = 1.1,
         .parameters = linear_probing_parameters},
        {.name = "mixout",
         .title = "Mixout",
         .summary = "In place of dropout, swaps random columns of each matrix for their starting values",
         .cost = 1.3,
         .parameters = mixout_parameters,
         .training = {{"dropout", 0.0}}},
        {.name = "wise-ft",
         .title = "WiSE-FT",
         .summary = "Interpolates between the pre-trained and the tuned weights, and scores the whole path",
         .parameters = interpolation_parameters},
        {.name = "head-only",
         .title = "Head only",
         .summary = "Trains the head, and optionally the top blocks",
         .cost = 0.35,
         .parameters = head_only_parameters},
        {.name = "lora",
         .title = "LoRA",
         .summary = "Trains low-rank updates to the query and value projections",
         .cost = 0.7,
         .parameters = lora_parameters},
        {.name = "prefix",
         .title = "Prefix",
         .summary = "Trains extra keys and values in every block",
         .cost = 0.7,
         .parameters = prefix_parameters,
         .check = check_prefix},
        {.name = "prompt",
         .title = "Prompt",
         .summary = "Trains extra word vectors before each row",
         .cost = 0.8,
         .parameters = prompt_parameters,
         .check = check_prompt},
        {.name = "reweight",
         .title = "STD++ (ReW)",
         .summary = "Gives less weight to rows that a bias-only model gets right",
         .debias = "reweight"},
        {.name = "poe",
         .title = "STD++ (PoE)",
         .summary = "Trains as a product of experts with a bias-only model",
         .debias = "poe"},
    };
    return declared;
}

const Method& find_method(std::string_view name) {
    std::vector<std::string> names;
    for (const auto& method : methods()) {
        if (method.name == name) {
            return method;
        }
        names.push_back(method.name);
    }
    throw InputError("{}", unknown_name_message("method", name, names));
}

} // namespace eigenscope::spec
