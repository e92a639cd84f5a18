#include "core/spec/methods/shared_parameters.hpp"

namespace eigenscope::spec {
namespace {

std::vector<Parameter> mixout_parameters(const ModelConfig& /*model*/) {
    return {{.name = "probability",
             .help = "Probability that a column of a weight matrix takes its pre-trained values in a training pass",
             .default_value = 0.7,
             .maximum = 0.99}};
}

} // namespace

Method declare_mixout() {
    return {.name = "mixout",
            .title = "Mixout",
            .aim = Aim::stability,
            .gist = "Swaps in old weights at random",
            .summary = "Replaces dropout: each training pass swaps random columns of the weight matrices for their "
                       "pre-trained values",
            .cost = 1.3,
            .parameters = mixout_parameters,
            .training = {{"dropout", 0.0}}};
}

} // namespace eigenscope::spec
