#include "core/spec/methods/shared_parameters.hpp"

#include "core/base/strings.hpp"

#include <algorithm>

namespace eigenscope::spec {

Parameter lambda_parameter(double default_value, std::vector<Value> paper_grid) {
    return {.name = "lambda",
            .help = "Weight of the term that the method adds to the task's loss",
            .default_value = default_value,
            .paper_grid = std::move(paper_grid)};
}

std::vector<Parameter> noise_parameters(Parameter lambda) {
    return {std::move(lambda),
            {.name = "noise",
             .help = "Distribution of the noise that is added to the word embeddings",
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

} // namespace eigenscope::spec
