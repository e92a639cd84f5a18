#include "core/evaluation/evaluation.hpp"

namespace eigenscope::evaluation {

Evaluation declare_weights() {
    const auto compute = [](const Inputs& inputs) {
        std::vector<Result> results;
        for (const double change : inputs.model->weight_changes()) {
            results.push_back({spec::eval_split, {{"weight_change", change}}, std::to_string(results.size())});
        }
        return results;
    };
    return {.name = "weights",
            .value_names = "layer_{variant}_{quantity}",
            .meaning = "For a compared model of the base's architecture, how far each layer's weights moved. The "
                       "variant is the layer.",
            .needs = Needs::model,
            .quantities = {{"weight_change", "Weights moved", analysis::Better::neither,
                            "The norm of the change in a layer's weights, as a share of their norm in the base model. "
                            "Layer 0 has the embeddings and whatever else lies outside the blocks, but not the head.",
                            "%", 0}},
            .applies = [](const store::RunRecord& run) { return run.is_compared() && !run.has_other_architecture(); },
            .compute = compute};
}

} // namespace eigenscope::evaluation
