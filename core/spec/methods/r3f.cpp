#include "core/spec/methods/shared_parameters.hpp"

namespace eigenscope::spec {
namespace {

std::vector<Parameter> r3f_parameters(const ModelConfig& /*model*/) {
    auto parameters = noise_parameters(lambda_parameter(1.0, {0.1, 0.5, 1.0, 5.0}));
    parameters.push_back({.name = "spectral_norm",
                          .help = "R4F: keeps the largest singular value of the head's last layer at 1",
                          .kind = ValueKind::flag,
                          .default_value = false});
    return parameters;
}

} // namespace

Method declare_r3f() {
    return {.name = "r3f",
            .title = "R3F",
            .summary = "Keeps predictions steady under noise on the word vectors",
            .cost = 2,
            .parameters = r3f_parameters};
}

} // namespace eigenscope::spec
