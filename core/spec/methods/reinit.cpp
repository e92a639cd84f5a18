#include "core/spec/methods/shared_parameters.hpp"

namespace eigenscope::spec {
namespace {

std::vector<Parameter> reinit_parameters(const ModelConfig& model) {
    auto layers = top_layers_parameter(model, "Number of top layers that are reinitialised at random", 2, 1);
    for (const int count : {2, 4, 6}) {
        if (count <= model.layers) {
            layers.paper_grid.emplace_back(count);
        }
    }
    return {layers};
}

} // namespace

Method declare_reinit() {
    return {.name = "reinit",
            .title = "ReInit",
            .aim = Aim::stability,
            .gist = "Resets the top layers",
            .summary = "Reinitialises the top layers at random before fine-tuning",
            .parameters = reinit_parameters};
}

} // namespace eigenscope::spec
