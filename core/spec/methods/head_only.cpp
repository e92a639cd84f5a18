#include "core/base/error.hpp"
#include "core/spec/methods/shared_parameters.hpp"

namespace eigenscope::spec {
namespace {

std::vector<Parameter> head_only_parameters(const ModelConfig& model) {
    return {top_layers_parameter(model, "Number of top layers that are trained along with the head", 0, 0)};
}

void check_head_only(const ModelConfig& model, const Values& parameters, const Values& /*training*/) {
    if (model.embeds && integer_of(parameters, "layers") == 0) {
        throw InputError("an embedding model has no head, so head-only would train nothing; give it layers = 2");
    }
}

} // namespace

Method declare_head_only() {
    return {.name = "head-only",
            .title = "Head only",
            .aim = Aim::few_weights,
            .gist = "Freezes the encoder",
            .summary = "Freezes the model, and trains only the head and optionally the top layers",
            .cost = 0.35,
            .parameters = head_only_parameters,
            .rates = {{"learning_rate", 1e-4}, {"head_learning_rate", 1e-3}},
            .check = check_head_only};
}

} // namespace eigenscope::spec
