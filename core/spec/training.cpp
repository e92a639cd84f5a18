#include "core/spec/training.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace eigenscope::spec {
namespace {

const Value& stated_value(const Values& training, const char* key) {
    static const Value unset;
    const auto stated = training.find(key);
    return stated == training.end() ? unset : stated->second;
}

bool is_on(const Values& training, const char* key) {
    return stated_value(training, key) == Value(true);
}

/// The parameters of the tasks that are scored from vectors. They are unset for any other.
std::vector<Parameter> pair_parameters(const ModelConfig& model) {
    using enum ValueKind;
    return {{.name = "query_length",
             .help = "In retrieval, the maximum number of tokens in a query. If it is left out, max_length applies",
             .kind = integer,
             .minimum = 3,
             .maximum = static_cast<double>(model.max_tokens),
             .maximum_reason = fmt::format("the model takes {} tokens", model.max_tokens)},
            {.name = "cosine_scale",
             .help = "In retrieval and CoSENT, the factor on the cosines in the loss, which is one over the "
                     "temperature. The default is 20",
             .default_value = model.embeds ? Value(20.0) : Value(),
             .minimum = 1e-3,
             .maximum = 1000},
            {.name = "similarity_loss",
             .help = "The loss of a similarity task: CoSENT, which is the default and ranks the pairs of a batch, or "
                     "the squared error of each cosine",
             .kind = choice,
             .default_value = model.embeds ? Value("cosent") : Value(),
             .choices = {"cosent", "mse"}}};
}

/// The parameters for padding, row order, the device, dropout, debiasing, label scaling and checkpoint settings.
std::vector<Parameter> further_parameters() {
    using enum ValueKind;
    return {
        {.name = "mean_padding",
         .help = "Pads inputs to max_length and includes the padding in the recorded mean over tokens, as the "
                 "decoupling paper appears to do",
         .kind = flag,
         .default_value = false},
        {.name = "shuffle",
         .help = "Shuffles the training rows in each epoch. If false, they are used in file order",
         .kind = flag,
         .default_value = true},
        {.name = "precision",
         .help = "Floating-point precision. auto uses bfloat16 with float32 master weights if the device supports it, "
                 "and float32 otherwise",
         .kind = choice,
         .default_value = "auto",
         .choices = {"auto", "fp32", "bf16"}},
        {.name = "device",
         .help = "Device to train on. auto uses a GPU if there is one, and the CPU otherwise",
         .kind = choice,
         .default_value = "auto",
         .choices = {"auto", "cpu", "cuda"}},
        {.name = "deterministic",
         .help = "Uses only deterministic algorithms on a GPU, so that a run repeats bit for bit. Runs on the CPU "
                 "always do",
         .kind = flag,
         .default_value = false},
        {.name = "dropout",
         .help = "Dropout probability that replaces all of the model's dropout rates. If it is left out, the "
                 "checkpoint's rates apply",
         .maximum = 0.99},
        {.name = "debias",
         .help = "Reduces the influence of examples that a bias-only model, trained to pick up shortcuts, gets right: "
                 "by reweighting their loss, or by a product of experts (poe)",
         .kind = choice,
         .default_value = "none",
         .choices = {"none", "reweight", "poe"}},
        {.name = "debias_scale",
         .help = "Whether a batch's reweighted loss is divided by the sum of the weights or by the batch size",
         .kind = choice,
         .default_value = "weights",
         .choices = {"weights", "batch"}},
        {.name = "standardise",
         .help = "In regression, trains on labels scaled to mean 0 and variance 1. Predictions and losses are still "
                 "reported in the labels' units",
         .kind = flag,
         .default_value = true},
        {.name = "follow_checkpoint",
         .help = "Applies a decoder's is_causal and pad_token_id from config.json, and lets tokenizer_config.json "
                 "override tokenizer.json. If false, those settings are ignored",
         .kind = flag,
         .default_value = true},
    };
}

} // namespace

std::vector<Parameter> training_parameters(const ModelConfig& model) {
    using enum ValueKind;
    std::vector<Parameter> parameters{
        {.name = "epochs",
         .help = "Number of passes over the training rows; 0 evaluates the checkpoint without training it. For pairs, "
                 "the default is 3",
         .kind = integer,
         .default_value = model.embeds ? 3 : 5,
         .maximum = 10'000},
        {.name = "batch_size",
         .help = "Number of training rows in each update. For pairs, the default is 32",
         .kind = integer,
         .default_value = model.embeds ? 32 : 16,
         .minimum = 1},
        {.name = "micro_batch_size",
         .help = "Number of rows that are processed at once, with gradients accumulated over the batch, to save "
                 "memory; 0 processes the whole batch at once",
         .kind = integer,
         .default_value = 0},
        {.name = "learning_rate",
         .help = "Peak learning rate of AdamW, reached at the end of the warm-up",
         .default_value = 2e-5},
        {.name = "head_learning_rate",
         .help = "Peak learning rate of the head, which includes BERT's pooler. If it is left out, learning_rate "
                 "applies, but with a linear head_start a rate below 0.0001 is raised up to five times towards that"},
        {.name = "layer_decay",
         .help = "Layer-wise learning rate decay: the top layer trains at this factor times learning_rate, and each "
                 "lower layer at this factor times the rate above it; 1 turns it off",
         .default_value = 1.0,
         .maximum = 1},
        {.name = "warmup_ratio",
         .help = "Fraction of the updates over which the learning rate rises from 0 to its peak, before it decays "
                 "linearly to 0",
         .default_value = 0.1,
         .maximum = 1},
        {.name = "weight_decay",
         .help = "Decoupled weight decay of AdamW, which is not applied to biases and layer norms",
         .default_value = 0.0},
        {.name = "max_grad_norm",
         .help = "Global norm to which the gradient is clipped; 0 turns clipping off",
         .default_value = 1.0},
        {.name = "max_length",
         .help = "Maximum number of tokens in an input, special tokens included. Longer inputs are truncated. For "
                 "pairs, the default is the checkpoint's own length",
         .kind = integer,
         .default_value = model.embeds ? model.sentence_length : std::min(128, model.max_tokens),
         .minimum = 6,
         .maximum = static_cast<double>(model.max_tokens),
         .maximum_reason = fmt::format("the model takes {} tokens", model.max_tokens)},
        {.name = "head_pooling",
         .help = "The representation that the head reads: the [CLS] token (in a decoder, the last token), or the mean "
                 "over tokens. If it is left out, the checkpoint decides",
         .kind = choice,
         .choices = {"cls", "mean"}},
        {.name = "head_start",
         .help = "Initial weights of a new head. linear draws them as torch.nn.Linear does, and scales a smaller "
                 "pre-trained pooler up to that size. transformers starts them as that library does",
         .kind = choice,
         .default_value = "linear",
         .choices = {"linear", "transformers"}},
        {.name = "keep_best",
         .help = "Keeps the weights of the step with the best score on held-out rows, instead of those of the last "
                 "step",
         .kind = flag,
         .default_value = false},
        {.name = "patience",
         .help = "Early stopping: ends the run after this many checks without a better score on held-out rows, and "
                 "keeps the best step's weights",
         .kind = integer,
         .minimum = 1},
        {.name = "check_every",
         .help = "Number of updates between checks of the held-out score, for keep_best and patience. The default is "
                 "one epoch",
         .kind = integer,
         .minimum = 1},
    };
    std::ranges::move(further_parameters(), std::back_inserter(parameters));
    std::ranges::move(pair_parameters(model), std::back_inserter(parameters));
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
      linear_head_start(choice_of(resolved, "head_start") == "linear"), debias(choice_of(resolved, "debias")),
      debias_scale(choice_of(resolved, "debias_scale")), standardise(is_on(resolved, "standardise")),
      follow_checkpoint(follows_checkpoint(resolved)),
      cosine_scale(optional_number_of(resolved, "cosine_scale").value_or(0)),
      fits_cosines(stated_value(resolved, "similarity_loss") == Value("mse")) {}

bool follows_checkpoint(const Values& training) {
    return is_on(training, "follow_checkpoint");
}

std::optional<Pooling> stated_head_pooling(const Values& training) {
    const auto* name = std::get_if<std::string>(&stated_value(training, "head_pooling"));
    return name != nullptr ? std::optional(pooling_named(*name)) : std::nullopt;
}

std::optional<Checks> checks_of(const Values& training, std::size_t rows) {
    const auto stated = [&](const char* key) { return stated_value(training, key) != Value(); };
    if (!stated("patience") && !is_on(training, "keep_best")) {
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
