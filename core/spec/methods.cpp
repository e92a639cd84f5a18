#include "core/spec/methods.hpp"

#include "core/base/error.hpp"
#include "core/base/strings.hpp"

#include <algorithm>
#include <cmath>

namespace eigenscope::spec {
namespace {

/// The paper counts layers of BERT-large, which has 24.
int scaled_layer(const ModelConfig& model, int layer_of_24) {
    return std::max(1, static_cast<int>(std::lround(model.layers * layer_of_24 / 24.0)));
}

Parameter layer_parameter(const ModelConfig& model, std::string name, std::string help,
                          std::initializer_list<int> paper_layers) {
    std::vector<Value> grid;
    for (const int layer : paper_layers) {
        if (const Value scaled = scaled_layer(model, layer); grid.empty() || grid.back() != scaled) {
            grid.push_back(scaled);
        }
    }
    return {.name = std::move(name),
            .help = std::move(help),
            .kind = ValueKind::integer,
            .default_value = grid.front(),
            .minimum = 1,
            .maximum = static_cast<double>(model.layers),
            .maximum_reason = "the model has " + counted(model.layers, "layer"),
            .paper_grid = grid};
}

std::vector<Parameter> repina_parameters(Parameter own) {
    return {{.name = "lambda",
             .help = "Weight of the penalty",
             .default_value = 0.05,
             .paper_grid = {0.01, 0.05, 0.1, 0.5}},
            std::move(own),
            {.name = "pooling",
             .help = "The regularised vector: [CLS], or the mean over tokens",
             .kind = ValueKind::choice,
             .default_value = "cls",
             .choices = {"cls", "mean"}},
            {.name = "reduction",
             .help = "Sum of the squared differences over dimensions, or their mean",
             .kind = ValueKind::choice,
             .default_value = "sum",
             .choices = {"sum", "mean"}}};
}

std::vector<Parameter> repina_identity_parameters(const ModelConfig& model) {
    return repina_parameters(layer_parameter(model, "layer", "The regularised block, counted from 1", {5, 10, 20}));
}

std::vector<Parameter> repina_mlp_parameters(const ModelConfig& /*model*/) {
    return repina_parameters({.name = "depth",
                              .help = "Linear layers of the MLP, with tanh between them",
                              .kind = ValueKind::integer,
                              .default_value = 2,
                              .minimum = 1,
                              .maximum = 5});
}

} // namespace

const std::vector<Method>& methods() {
    static const std::vector<Method> declared = {
        {.name = "std",
         .title = "STD++",
         .summary = "Plain fine-tuning with bias-corrected AdamW",
         .parameters = [](const ModelConfig&) { return std::vector<Parameter>(); }},
        {.name = "repina-i",
         .title = "REPINA-I",
         .summary = "Keeps one layer's vector near the pre-trained model's",
         .parameters = repina_identity_parameters},
        {.name = "repina-mlp",
         .title = "REPINA-MLP",
         .summary = "Keeps the pre-trained top vector recoverable by an MLP",
         .parameters = repina_mlp_parameters},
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
