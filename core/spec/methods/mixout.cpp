#include "core/spec/methods/shared_parameters.hpp"

namespace eigenscope::spec {
namespace {

std::vector<Parameter> mixout_parameters(const ModelConfig& /*model*/) {
    return {{.name = "probability",
             .help = "The chance that a column takes its starting values in a pass",
             .default_value = 0.7,
             .maximum = 0.99}};
}

} // namespace

Method declare_mixout() {
    return {.name = "mixout",
            .title = "Mixout",
            .summary = "In place of dropout, swaps random columns of each matrix for their starting values",
            .cost = 1.3,
            .parameters = mixout_parameters,
            .training = {{"dropout", 0.0}}};
}

} // namespace eigenscope::spec
