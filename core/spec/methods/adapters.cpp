#include "core/base/error.hpp"
#include "core/spec/family.hpp"
#include "core/spec/methods/shared_parameters.hpp"

namespace eigenscope::spec {
namespace {

std::vector<Parameter> virtual_token_parameters(int default_tokens) {
    return {{.name = "tokens",
             .help = "Number of trainable virtual tokens that are put before each input",
             .kind = ValueKind::integer,
             .default_value = default_tokens,
             .minimum = 1}};
}

void check_room_for_tokens(const ModelConfig& model, const Values& parameters, const Values& training) {
    if (model.prompt_tokens + model.prefix_tokens > 0) {
        throw InputError("the model is an adapter with learned tokens of its own; tune its base model, or use lora");
    }
    const int tokens = integer_of(parameters, "tokens");
    if (const int max_length = integer_of(training, "max_length"); tokens > model.max_tokens - max_length) {
        throw InputError("tokens = {} and max_length = {} exceed the model's {} positions; lower one of them", tokens,
                         max_length, model.max_tokens);
    }
}

std::vector<Parameter> lora_parameters(const ModelConfig& model) {
    return {
        {.name = "rank",
         .help = "Rank of the trainable update to each query and value projection",
         .kind = ValueKind::integer,
         .default_value = std::min(8, model.hidden_size),
         .minimum = 1,
         .maximum = static_cast<double>(model.hidden_size),
         .maximum_reason = fmt::format("the model is {} wide", model.hidden_size)},
        {.name = "alpha", .help = "Scale of the update, which is multiplied by alpha / rank", .default_value = 8.0}};
}

std::vector<Parameter> prefix_parameters(const ModelConfig& /*model*/) {
    return virtual_token_parameters(20);
}

void check_prefix(const ModelConfig& model, const Values& parameters, const Values& training) {
    if (!family_of(model).takes_prefix) {
        throw InputError("prefix cannot tune a {} classifier: in transformers it takes no extra keys and values, so no "
                         "adapter could load the result; use lora",
                         model.family);
    }
    check_room_for_tokens(model, parameters, training);
}

std::vector<Parameter> prompt_parameters(const ModelConfig& /*model*/) {
    return virtual_token_parameters(10);
}

void check_prompt(const ModelConfig& model, const Values& parameters, const Values& training) {
    if (model.decoder.layers > 0) {
        throw InputError("prompt cannot tune a {} classifier: its decoder reads the row's token ids, and learned "
                         "vectors have none; use lora",
                         model.family);
    }
    check_room_for_tokens(model, parameters, training);
}

} // namespace

Method declare_lora() {
    return {.name = "lora",
            .title = "LoRA",
            .aim = Aim::few_weights,
            .gist = "Trains low-rank updates",
            .summary = "Low-rank adaptation: freezes the model, and trains the head and low-rank updates to the query "
                       "and value projections",
            .cost = 0.7,
            .parameters = lora_parameters,
            .rates = {{"learning_rate", 3e-3}}};
}

Method declare_prefix_tuning() {
    return {.name = "prefix",
            .title = "Prefix",
            .aim = Aim::few_weights,
            .gist = "Trains keys and values",
            .summary = "Prefix tuning: freezes the model, and trains the head and extra attention keys and values in "
                       "every layer",
            .cost = 0.7,
            .parameters = prefix_parameters,
            .rates = {{"learning_rate", 3e-2}},
            .check = check_prefix};
}

Method declare_prompt_tuning() {
    return {.name = "prompt",
            .title = "Prompt",
            .aim = Aim::few_weights,
            .gist = "Trains a soft prompt",
            .summary = "Prompt tuning: freezes the model, and trains the head and extra embeddings before each input",
            .cost = 0.8,
            .parameters = prompt_parameters,
            .rates = {{"learning_rate", 3e-2}},
            .check = check_prompt};
}

} // namespace eigenscope::spec
