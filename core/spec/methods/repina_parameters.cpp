#include "core/spec/methods/repina_parameters.hpp"

#include "core/base/error.hpp"
#include "core/base/strings.hpp"
#include "core/spec/family.hpp"
#include "core/spec/methods/repina_defaults.hpp"

#include <algorithm>
#include <cmath>

namespace eigenscope::spec {
namespace {

/// Scales a layer number of BERT-large, which has 24, to the model's depth.
int scaled_layer(const ModelConfig& model, int layer_of_24) {
    return std::max(1, static_cast<int>(std::lround(model.layers * layer_of_24 / 24.0)));
}

std::vector<Value> paper_layers(const ModelConfig& model) {
    std::vector<Value> grid;
    for (const int layer_of_24 : {5, 10, 20}) {
        const Value scaled = scaled_layer(model, layer_of_24);
        if (grid.empty() || grid.back() != scaled) {
            grid.push_back(scaled);
        }
    }
    return grid;
}

Parameter layer_parameter(const ModelConfig& model, const std::string& more_help) {
    return {.name = "layer",
            .help = "The layer whose representation is regularised, counted from 1" + more_help,
            .kind = ValueKind::integer,
            .default_value = model.layers,
            .minimum = 1,
            .maximum = static_cast<double>(model.layers),
            .maximum_reason = "the model has " + counted(model.layers, "layer")};
}

bool starts_at_random(const Values& parameters) {
    return parameters.contains("start") && choice_of(parameters, "start") == "glorot";
}

/// With `lambda`, REPINA-I holds the paper's layer for small data sets. Every other form holds the top layer.
int implied_layer(const ModelConfig& model, const Values& parameters) {
    const bool is_low = optional_number_of(parameters, "lambda") && !parameters.contains("start") &&
                        choice_of(parameters, "pooling") != "pooler";
    return is_low ? scaled_layer(model, 5) : model.layers;
}

std::vector<Parameter> repina_parameters(const ModelConfig& model, const std::vector<Parameter>& own) {
    std::vector<Parameter> parameters = {
        {.name = "strength",
         .help = "Weight of the penalty, relative to the variance of the pre-trained representations, so that a value "
                 "does not depend on their scale. For a decoder, the default is 0.03",
         .default_value = model.reads_last ? repina::decoder_strength : repina::encoder_strength},
        {.name = "lambda",
         .help = "Absolute weight of the penalty, as in the REPINA paper. Set either this or strength",
         .paper_grid = {0.01, 0.05, 0.1, 0.5}},
        {.name = "pooling",
         .help = "The representation that is regularised: the [CLS] token, the mean over tokens, the pooler's output, "
                 "or every token. The default is the one that the checkpoint compares texts by or, in the paper's "
                 "form, the one that the head reads",
         .kind = ValueKind::choice,
         .default_value = pooling_name(model.search_pooling),
         .choices = {"cls", "mean", "pooler", "tokens"}},
        {.name = "reduction",
         .help = "Whether the squared differences that lambda weights are summed or averaged over dimensions",
         .kind = ValueKind::choice,
         .default_value = "sum",
         .choices = {"sum", "mean"}},
        {.name = "scale_by_task",
         .help = "Scales strength to the task's loss: by a tenth for a squared error, by 5 in retrieval, by 25 for "
                 "CoSENT, and by one over the number of labels in a multi-label task",
         .kind = ValueKind::flag,
         .default_value = true}};
    parameters.insert(parameters.begin() + 2, own.begin(), own.end());
    return parameters;
}

} // namespace

std::vector<Parameter> repina_identity_parameters(const ModelConfig& model) {
    auto layer = layer_parameter(model, ". If lambda is set, the default is the paper's 5 of 24, scaled to the model");
    layer.paper_grid = paper_layers(model);
    return repina_parameters(model, {layer});
}

std::vector<Parameter> repina_mlp_parameters(const ModelConfig& model) {
    return repina_parameters(model,
                             {layer_parameter(model, ""),
                              {.name = "start",
                               .help = "Initialisation of the MLP: as the identity function, or at random (Glorot) as "
                                       "in the REPINA paper",
                               .kind = ValueKind::choice,
                               .default_value = "identity",
                               .choices = {"identity", "glorot"},
                               .paper_grid = {"glorot"},
                               .names_form = true},
                              {.name = "depth",
                               .help = "Number of linear layers in the MLP, with tanh between them",
                               .kind = ValueKind::integer,
                               .default_value = 2,
                               .minimum = 1,
                               .maximum = 5},
                              {.name = "scale",
                               .help = "Factor on the MLP's output. With a smaller one the map learns more slowly, "
                                       "and an identity start acts more like REPINA-I",
                               .default_value = 1.0}});
}

void settle_repina(const ModelConfig& model, const Values& given, Values& resolved) {
    if (given.contains("lambda") && given.contains("strength")) {
        throw InputError("lambda and strength are two ways to give one weight; remove one of them");
    }
    const bool by_lambda = !given.contains("strength") && optional_number_of(resolved, "lambda");
    resolved[by_lambda ? "strength" : "lambda"] = {};
    if (by_lambda) {
        resolved["scale_by_task"] = false;
    }
    if (!given.contains("pooling") && (by_lambda || starts_at_random(resolved))) {
        resolved["pooling"] = pooling_name(model.head_pooling);
    }
    if (!given.contains("layer")) {
        resolved["layer"] = implied_layer(model, resolved);
    }
}

void check_repina(const ModelConfig& model, const Values& parameters, const Values& /*training*/) {
    if (choice_of(parameters, "pooling") != "pooler") {
        return;
    }
    if (model.embeds) {
        throw InputError(R"(an embedding model has no pooler; use pooling = "mean" or "cls")");
    }
    if (!family_of(model).has_pooler) {
        throw InputError(R"(a {} classifier has no pre-trained pooler; use pooling = "cls")", model.family);
    }
    if (integer_of(parameters, "layer") != model.layers) {
        throw InputError(R"(the pooler reads the top layer; remove layer, or use pooling = "cls")");
    }
}

std::string repina_remedy(const ModelConfig& model, const Values& parameters, Imbalance imbalance) {
    const std::string weight = optional_number_of(parameters, "lambda") ? "lambda" : "strength";
    if (imbalance == Imbalance::idle) {
        return integer_of(parameters, "layer") < model.layers
                   ? fmt::format("set layer = {}, or raise {}", model.layers, weight)
                   : "raise " + weight;
    }
    return (starts_at_random(parameters) ? R"(set start = "identity", or lower )" : "lower ") + weight;
}

} // namespace eigenscope::spec
