#include "core/spec/training.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace eigenscope::spec {
namespace {

bool is_on(const Values& training, const char* key) {
    const auto stated = training.find(key);
    return stated != training.end() && stated->second == Value(true);
}

/// The device, dropout, debiasing, and how labels and the checkpoint are taken.
std::vector<Parameter> further_parameters() {
    using enum ValueKind;
    return {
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
        {.name = "deterministic",
         .help = "On a GPU, keeps to algorithms that give the same bits each time, as the CPU's always do",
         .kind = flag,
         .default_value = false},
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
        {.name = "standardise",
         .help = "In regression, trains on standardised labels; predictions and losses stay in the labels' units",
         .kind = flag,
         .default_value = true},
        {.name = "follow_checkpoint",
         .help = "Follows a decoder's is_causal and pad_token_id, and tokenizer_config.json over tokenizer.json",
         .kind = flag,
         .default_value = true},
    };
}

} // namespace

std::vector<Parameter> training_parameters(const ModelConfig& model) {
    using enum ValueKind;
    std::vector<Parameter> parameters{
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
        {.name = "head_pooling",
         .help = "What the head reads: [CLS], or the mean over tokens. The checkpoint's own if left out",
         .kind = choice,
         .choices = {"cls", "mean"}},
        {.name = "keep_best",
         .help = "Keeps the weights of the step with the best held-out score, in place of the last",
         .kind = flag,
         .default_value = false},
        {.name = "patience",
         .help = "Early stopping: ends after so many checks without a better held-out score, and keeps the best",
         .kind = integer,
         .minimum = 1},
        {.name = "check_every",
         .help = "Updates between those checks of the held-out score; an epoch if left out",
         .kind = integer,
         .minimum = 1},
        {.name = "mean_padding",
         .help = "Averages the padding up to max_length into [MEAN], as the decoupling paper seems to",
         .kind = flag,
         .default_value = false},
        {.name = "shuffle",
         .help = "A new row order each epoch; otherwise file order",
         .kind = flag,
         .default_value = true},
    };
    std::ranges::move(further_parameters(), std::back_inserter(parameters));
    return parameters;
}

TrainingSettings::TrainingSettings(const Values& resolved)
    : epochs(integer_of(resolved, "epochs")), batch_size(integer_of(resolved, "batch_size")),
      micro_batch_size(integer_of(resolved, "micro_batch_size")), learning_rate(number_of(resolved, "learning_rate")),
      head_learning_rate(optional_number_of(resolved, "head_learning_rate")),
      layer_decay(number_of(resolved, "layer_decay")), warmup_ratio(number_of(resolved, "warmup_ratio")),
      weight_decay(number_of(resolved, "weight_decay")), max_grad_norm(number_of(resolved, "max_grad_norm")),
      max_length(integer_of(resolved, "max_length")), shuffle(flag_of(resolved, "shuffle")),
      precision(choice_of(resolved, "precision")), device(choice_of(resolved, "device")),
      dropout(optional_number_of(resolved, "dropout")), head_pooling(stated_head_pooling(resolved)),
      debias(choice_of(resolved, "debias")), debias_scale(choice_of(resolved, "debias_scale")),
      standardise(is_on(resolved, "standardise")), follow_checkpoint(follows_checkpoint(resolved)) {}

bool follows_checkpoint(const Values& training) {
    return is_on(training, "follow_checkpoint");
}

std::optional<Pooling> stated_head_pooling(const Values& training) {
    const auto stated = training.find("head_pooling");
    const auto* name = stated == training.end() ? nullptr : std::get_if<std::string>(&stated->second);
    return name != nullptr ? std::optional(pooling_named(*name)) : std::nullopt;
}

std::optional<Checks> checks_of(const Values& training, std::size_t rows) {
    const auto stated = [&](const char* key) { return training.contains(key) && training.at(key) != Value(); };
    if (!stated("patience") && !(stated("keep_best") && flag_of(training, "keep_best"))) {
        return std::nullopt;
    }
    const std::size_t batch_size = integer_of(training, "batch_size");
    return Checks{stated("check_every") ? integer_of(training, "check_every")
                                        : static_cast<int>((rows + batch_size - 1) / batch_size),
                  stated("patience") ? integer_of(training, "patience") : 0};
}

int padded_length(const Values& training) {
    return is_on(training, "mean_padding") ? integer_of(training, "max_length") : 0;
}

ModelConfig TrainingSettings::applied_to(ModelConfig model) const {
    if (dropout) {
        model.dropout = {*dropout, *dropout, *dropout, *dropout, *dropout};
    }
    model.head_pooling = head_pooling.value_or(model.head_pooling);
    return follow_checkpoint ? model : as_plain_decoder(std::move(model));
}

int TrainingSettings::steps_per_epoch(std::size_t rows) const {
    return static_cast<int>((rows + batch_size - 1) / batch_size);
}

} // namespace eigenscope::spec
