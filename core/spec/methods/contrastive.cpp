#include "core/base/error.hpp"
#include "core/spec/methods/shared_parameters.hpp"

namespace eigenscope::spec {
namespace {

std::vector<Parameter> contrastive_parameters(const ModelConfig& /*model*/) {
    return {{.name = "lambda",
             .help = "Weight of the contrastive loss; the task's loss gets 1 − lambda",
             .default_value = 0.9,
             .maximum = 1},
            {.name = "temperature",
             .help = "Temperature of the contrastive loss, by which the cosine similarities are divided",
             .default_value = 0.3,
             .minimum = 1e-3},
            {.name = "against",
             .help = "Whether each example is contrasted with the other examples in its batch, or with the class "
                     "centres of the training set, which also works with small batches",
             .kind = ValueKind::choice,
             .default_value = "batch",
             .choices = {"batch", "centres"}},
            {.name = "refreshes",
             .help = "Number of times in a run that the class centres are computed, if against is centres",
             .kind = ValueKind::integer,
             .default_value = 10,
             .minimum = 1}};
}

void check_contrastive(const ModelConfig& /*model*/, const Values& parameters, const Values& training) {
    if (choice_of(parameters, "against") != "batch") {
        return;
    }
    const int batch_size = integer_of(training, "batch_size");
    if (const int part = integer_of(training, "micro_batch_size"); part > 0 && part < batch_size) {
        throw InputError("scl compares all rows of a batch, so it cannot take them {} at a time; remove "
                         "micro_batch_size, or use against = \"centres\"",
                         part);
    }
    if (batch_size < 3) {
        throw InputError("scl has nothing to contrast in a batch of {}; raise batch_size to 3 or more, or use "
                         "against = \"centres\"",
                         batch_size);
    }
}

} // namespace

Method declare_contrastive() {
    return {.name = "scl",
            .title = "SCL",
            .aim = Aim::stability,
            .gist = "Pulls each class together",
            .summary = "Supervised contrastive learning: adds a loss that pulls together the representations of each "
                       "class",
            .needs = {Capability::class_labels},
            .parameters = contrastive_parameters,
            .check = check_contrastive};
}

} // namespace eigenscope::spec
