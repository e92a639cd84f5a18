#include "core/spec/methods/shared_parameters.hpp"

namespace eigenscope::spec {
namespace {

std::vector<Parameter> consolidation_parameters(const ModelConfig& /*model*/) {
    return {lambda_parameter(0.05, {0.01, 0.05, 0.1, 0.5})};
}

} // namespace

Method declare_weight_consolidation() {
    return {.name = "wc",
            .title = "WC",
            .aim = Aim::retention,
            .gist = "Holds the weights in place",
            .summary = "Weight consolidation: penalises the squared distance from the pre-trained weights",
            .parameters = consolidation_parameters};
}

} // namespace eigenscope::spec
