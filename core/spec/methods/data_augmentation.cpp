#include "core/spec/methods/shared_parameters.hpp"

namespace eigenscope::spec {
namespace {

std::vector<Parameter> augmentation_parameters(const ModelConfig& /*model*/) {
    return noise_parameters(lambda_parameter(0.2, {0.05, 0.1, 0.2, 0.4, 0.8}));
}

} // namespace

Method declare_data_augmentation() {
    return {.name = "da",
            .title = "DA",
            .summary = "Data augmentation: also trains on a copy of each batch with noise on its word embeddings",
            .cost = 2,
            .parameters = augmentation_parameters};
}

} // namespace eigenscope::spec
