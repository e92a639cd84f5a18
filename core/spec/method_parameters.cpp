#include "core/spec/method_parameters.hpp"

#include "core/base/error.hpp"
#include "core/base/strings.hpp"

#include <algorithm>

namespace eigenscope::spec {
namespace {

Parameter lambda_parameter(double default_value, std::vector<Value> paper_grid) {
    return {.name = "lambda",
            .help = "Weight of the penalty",
            .default_value = default_value,
            .paper_grid = std::move(paper_grid)};
}

std::vector<Parameter> noise_parameters(Parameter lambda) {
    return {std::move(lambda),
            {.name = "noise",
             .help = "Distribution of the noise on the word vectors",
             .kind = ValueKind::choice,
             .default_value = "normal",
             .choices = {"normal", "uniform"}},
            {.name = "noise_scale",
             .help = "Standard deviation of normal noise, or the bound of uniform noise",
             .default_value = 1e-5}};
}

Parameter top_layers_parameter(const ModelConfig& model, std::string help, int default_value, int minimum) {
    return {.name = "layers",
            .help = std::move(help),
            .kind = ValueKind::integer,
            .default_value = std::min(default_value, model.layers),
            .minimum = static_cast<double>(minimum),
            .maximum = static_cast<double>(model.layers),
            .maximum_reason = "the model has " + counted(model.layers, "layer")};
}

std::vector<Parameter> virtual_token_parameters(int default_tokens) {
    return {{.name = "tokens",
             .help = "Learned tokens before each row",
             .kind = ValueKind::integer,
             .default_value = default_tokens,
             .minimum = 1}};
}

void check_room_for_tokens(const ModelConfig& model, const Values& parameters, const Values& training) {
    const int tokens = integer_of(parameters, "tokens");
    if (const int max_length = integer_of(training, "max_length"); tokens > model.max_tokens - max_length) {
        throw InputError("tokens = {} and max_length = {} exceed the model's {} positions; lower one of them", tokens,
                         max_length, model.max_tokens);
    }
}

} // namespace

std::vector<Parameter> consolidation_parameters(const ModelConfig& /*model*/) {
    return {lambda_parameter(0.05, {0.01, 0.05, 0.1, 0.5})};
}

std::vector<Parameter> r3f_parameters(const ModelConfig& /*model*/) {
    auto parameters = noise_parameters(lambda_parameter(1.0, {0.1, 0.5, 1.0, 5.0}));
    parameters.push_back({.name = "spectral_norm",
                          .help = "R4F: keeps the largest singular value of the head's last layer at 1",
                          .kind = ValueKind::flag,
                          .default_value = false});
    return parameters;
}

std::vector<Parameter> augmentation_parameters(const ModelConfig& /*model*/) {
    return noise_parameters(lambda_parameter(0.2, {0.05, 0.1, 0.2, 0.4, 0.8}));
}

std::vector<Parameter> reinit_parameters(const ModelConfig& model) {
    auto layers = top_layers_parameter(model, "Top blocks that are drawn afresh", 2, 1);
    for (const int count : {2, 4, 6}) {
        if (count <= model.layers) {
            layers.paper_grid.emplace_back(count);
        }
    }
    return {layers};
}

std::vector<Parameter> head_only_parameters(const ModelConfig& model) {
    return {top_layers_parameter(model, "Top blocks that are trained with the head", 0, 0)};
}

std::vector<Parameter> contrastive_parameters(const ModelConfig& /*model*/) {
    return {{.name = "lambda",
             .help = "Weight of the contrastive loss; the task's loss gets 1 − lambda",
             .default_value = 0.9,
             .maximum = 1},
            {.name = "temperature", .help = "Divides the cosine similarities", .default_value = 0.3, .minimum = 1e-3},
            {.name = "against",
             .help = "Contrasts a row with the batch's other rows, or with the training set's class centres",
             .kind = ValueKind::choice,
             .default_value = "batch",
             .choices = {"batch", "centres"}},
            {.name = "refreshes",
             .help = "Times in a run that the class centres are computed",
             .kind = ValueKind::integer,
             .default_value = 10,
             .minimum = 1}};
}

std::vector<Parameter> linear_probing_parameters(const ModelConfig& /*model*/) {
    return {{.name = "probe_epochs",
             .help = "Passes over the frozen encoder's vectors before fine-tuning starts",
             .kind = ValueKind::integer,
             .default_value = 20,
             .minimum = 1,
             .maximum = 10'000},
            {.name = "probe_learning_rate", .help = "AdamW's peak rate in those passes", .default_value = 1e-2}};
}

std::vector<Parameter> mixout_parameters(const ModelConfig& /*model*/) {
    return {{.name = "probability",
             .help = "The chance that a column takes its starting values in a pass",
             .default_value = 0.7,
             .maximum = 0.99}};
}

std::vector<Parameter> interpolation_parameters(const ModelConfig& /*model*/) {
    // The curve is extrapolated from the kept weights, which a smaller share would leave too little of the tuning in.
    return {{.name = "mix",
             .help = "The tuned weights' share in the model that is kept and scored",
             .default_value = 0.5,
             .minimum = 0.05,
             .maximum = 1},
            {.name = "points",
             .help = "Shares from 0 to 1 that the curve is scored at",
             .kind = ValueKind::integer,
             .default_value = 11,
             .minimum = 2,
             .maximum = 101}};
}

std::vector<Parameter> lora_parameters(const ModelConfig& model) {
    return {{.name = "rank",
             .help = "Rank of the update to each query and value projection",
             .kind = ValueKind::integer,
             .default_value = std::min(8, model.hidden_size),
             .minimum = 1,
             .maximum = static_cast<double>(model.hidden_size),
             .maximum_reason = fmt::format("the model is {} wide", model.hidden_size)},
            {.name = "alpha", .help = "The update is scaled by alpha / rank", .default_value = 8.0}};
}

std::vector<Parameter> prefix_parameters(const ModelConfig& /*model*/) {
    return virtual_token_parameters(20);
}

std::vector<Parameter> prompt_parameters(const ModelConfig& /*model*/) {
    return virtual_token_parameters(10);
}

void check_contrastive(const ModelConfig& /*model*/, const Values& parameters, const Values& training) {
    if (choice_of(parameters, "against") != "batch") {
        return;
    }
    const int batch_size = integer_of(training, "batch_size");
    if (const int part = integer_of(training, "micro_batch_size"); part > 0 && part < batch_size) {
        throw InputError("scl compares all rows of a batch, so it cannot take them {} at a time; remove "
                         "micro_batch_size, or use against = \"centres\"",
                         part);
    }
    if (batch_size < 3) {
        throw InputError("scl has nothing to contrast in a batch of {}; raise batch_size to 3 or more, or use "
                         "against = \"centres\"",
                         batch_size);
    }
}

void check_prefix(const ModelConfig& model, const Values& parameters, const Values& training) {
    if (model.family != "bert" && model.family != "roberta" && model.family != "electra") {
        throw InputError("prefix cannot tune a {} classifier: in transformers it takes no extra keys and values, so no "
                         "adapter could load the result; use lora",
                         model.family);
    }
    check_room_for_tokens(model, parameters, training);
}

void check_prompt(const ModelConfig& model, const Values& parameters, const Values& training) {
    if (model.decoder.layers > 0) {
        throw InputError("prompt cannot tune a {} classifier: its decoder reads the row's token ids, and learned "
                         "vectors have none; use lora",
                         model.family);
    }
    check_room_for_tokens(model, parameters, training);
}

} // namespace eigenscope::spec
