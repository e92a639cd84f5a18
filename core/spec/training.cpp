#include "core/spec/training.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace eigenscope::spec {

std::vector<Parameter> training_parameters(const ModelConfig& model) {
    using enum ValueKind;
    return {
        {.name = "epochs",
         .help = "Passes over the training rows; 0 evaluates the checkpoint as it is",
         .kind = integer,
         .default_value = 5,
         .maximum = 10'000},
        {.name = "batch_size", .help = "Rows in one update", .kind = integer, .default_value = 16, .minimum = 1},
        {.name = "micro_batch_size",
         .help = "Rows in memory at once; their gradients add up to the batch's. 0 takes the whole batch",
         .kind = integer,
         .default_value = 0},
        {.name = "learning_rate", .help = "AdamW's peak rate", .default_value = 2e-5},
        {.name = "head_learning_rate",
         .help = "The peak rate of the head's two layers, BERT's pooler included; learning_rate if left out"},
        {.name = "layer_decay",
         .help = "Layer-wise decay: the top block's rate is this share of learning_rate, and so on down",
         .default_value = 1.0,
         .maximum = 1},
        {.name = "warmup_ratio",
         .help = "Share of the updates over which the rate rises from 0, before it falls back to 0",
         .default_value = 0.1,
         .maximum = 1},
        {.name = "weight_decay", .help = "Decoupled decay; biases and layer norms are exempt", .default_value = 0.0},
        {.name = "max_grad_norm", .help = "Clips the gradient's global norm; 0 turns it off", .default_value = 1.0},
        {.name = "max_length",
         .help = "Tokens kept of each row, special ones included",
         .kind = integer,
         .default_value = std::min(128, model.max_tokens),
         .minimum = 6,
         .maximum = static_cast<double>(model.max_tokens),
         .maximum_reason = fmt::format("the model takes {} tokens", model.max_tokens)},
        {.name = "mean_padding",
         .help = "Averages the padding up to max_length into [MEAN], as the decoupling paper seems to",
         .kind = flag,
         .default_value = false},
        {.name = "shuffle",
         .help = "A new row order each epoch; otherwise file order",
         .kind = flag,
         .default_value = true},
        {.name = "precision",
         .help = "auto is bfloat16 with float32 master weights where the device has it",
         .kind = choice,
         .default_value = "auto",
         .choices = {"auto", "fp32", "bf16"}},
        {.name = "device",
         .help = "auto takes a GPU where there is one",
         .kind = choice,
         .default_value = "auto",
         .choices = {"auto", "cpu", "cuda"}},
        {.name = "dropout", .help = "Overrides every dropout of the model", .maximum = 0.99},
        {.name = "debias",
         .help = "Discounts rows that a bias-only model gets right: by their weight, or as a product of experts",
         .kind = choice,
         .default_value = "none",
         .choices = {"none", "reweight", "poe"}},
        {.name = "debias_scale",
         .help = "Divides a batch's reweighted losses by the sum of their weights, or by the batch's size",
         .kind = choice,
         .default_value = "weights",
         .choices = {"weights", "batch"}},
    };
}

TrainingSettings::TrainingSettings(const Values& resolved)
    : epochs(integer_of(resolved, "epochs")), batch_size(integer_of(resolved, "batch_size")),
      micro_batch_size(integer_of(resolved, "micro_batch_size")), learning_rate(number_of(resolved, "learning_rate")),
      head_learning_rate(optional_number_of(resolved, "head_learning_rate")),
      layer_decay(number_of(resolved, "layer_decay")), warmup_ratio(number_of(resolved, "warmup_ratio")),
      weight_decay(number_of(resolved, "weight_decay")), max_grad_norm(number_of(resolved, "max_grad_norm")),
      max_length(integer_of(resolved, "max_length")), shuffle(flag_of(resolved, "shuffle")),
      precision(choice_of(resolved, "precision")), device(choice_of(resolved, "device")),
      dropout(optional_number_of(resolved, "dropout")), debias(choice_of(resolved, "debias")),
      debias_scale(choice_of(resolved, "debias_scale")) {}

int padded_length(const Values& training) {
    const auto stated = training.find("mean_padding");
    return stated != training.end() && stated->second == Value(true) ? integer_of(training, "max_length") : 0;
}

ModelConfig TrainingSettings::applied_to(ModelConfig model) const {
    if (dropout) {
        model.dropout = {*dropout, *dropout, *dropout, *dropout, *dropout};
    }
    return model;
}

int TrainingSettings::steps_per_epoch(std::size_t rows) const {
    return static_cast<int>((rows + batch_size - 1) / batch_size);
}

} // namespace eigenscope::spec
