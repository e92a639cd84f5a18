#include "core/base/error.hpp"
#include "core/spec/methods/shared_parameters.hpp"

namespace eigenscope::spec {
namespace {

std::vector<Parameter> augmentation_parameters(const ModelConfig& /*model*/) {
    return noise_parameters(lambda_parameter(0.2, {0.05, 0.1, 0.2, 0.4, 0.8}));
}

void check_augmentation(const ModelConfig& model, const Values& /*parameters*/, const Values& training) {
    if (const int part = integer_of(training, "micro_batch_size");
        model.embeds && part > 0 && part < integer_of(training, "batch_size")) {
        throw InputError("on pairs, da compares all noisy texts of a batch, so it cannot take {} rows at a time; "
                         "remove micro_batch_size",
                         part);
    }
}

} // namespace

Method declare_data_augmentation() {
    return {.name = "da",
            .title = "DA",
            .aim = Aim::stability,
            .gist = "Adds noisy copies of rows",
            .summary = "Data augmentation: also trains on a copy of each batch with noise on its word embeddings",
            .cost = 2,
            .parameters = augmentation_parameters,
            .check = check_augmentation};
}

} // namespace eigenscope::spec
