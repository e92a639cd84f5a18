#include "core/base/error.hpp"
#include "core/spec/methods/shared_parameters.hpp"

namespace eigenscope::spec {
namespace {

std::vector<Parameter> linear_probing_parameters(const ModelConfig& /*model*/) {
    return {{.name = "probe_epochs",
             .help = "Number of epochs of linear probing before fine-tuning starts",
             .kind = ValueKind::integer,
             .default_value = 20,
             .minimum = 1,
             .maximum = 10'000},
            {.name = "probe_learning_rate",
             .help = "Peak learning rate of AdamW during linear probing",
             .default_value = 1e-2}};
}

void check_linear_probing(const ModelConfig& model, const Values& /*parameters*/, const Values& /*training*/) {
    if (model.embeds) {
        throw InputError("lp-ft fits a head first, and an embedding model has none; use std");
    }
}

} // namespace

Method declare_linear_probing() {
    return {.name = "lp-ft",
            .title = "LP-FT",
            .aim = Aim::retention,
            .gist = "Fits the head first",
            .summary = "Linear probing, then fine-tuning: first fits the head's last layer to the frozen encoder",
            .cost = 1.1,
            .parameters = linear_probing_parameters,
            .check = check_linear_probing};
}

} // namespace eigenscope::spec
