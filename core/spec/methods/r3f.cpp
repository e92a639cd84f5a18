#include "core/base/error.hpp"
#include "core/spec/methods/shared_parameters.hpp"

namespace eigenscope::spec {
namespace {

std::vector<Parameter> r3f_parameters(const ModelConfig& /*model*/) {
    auto parameters = noise_parameters(lambda_parameter(1.0, {0.1, 0.5, 1.0, 5.0}));
    parameters.push_back({.name = "spectral_norm",
                          .help = "Applies spectral normalisation to the head's last layer, which turns R3F into R4F",
                          .kind = ValueKind::flag,
                          .default_value = false});
    return parameters;
}

void check_r3f(const ModelConfig& model, const Values& parameters, const Values& /*training*/) {
    if (model.embeds && flag_of(parameters, "spectral_norm")) {
        throw InputError("spectral_norm acts on the head, and an embedding model has none; remove it");
    }
}

} // namespace

Method declare_r3f() {
    return {.name = "r3f",
            .title = "R3F",
            .aim = Aim::stability,
            .gist = "Resists noise in the input",
            .summary = "Penalises the change in predictions when noise is added to the word embeddings",
            .cost = 2,
            .parameters = r3f_parameters,
            .check = check_r3f};
}

} // namespace eigenscope::spec
