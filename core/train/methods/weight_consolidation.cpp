#include "core/train/method.hpp"

#include <ATen/ops/stack.h>

namespace eigenscope::train {
namespace {

/// Σ (θ − θ_pre)² over the weights that came from the checkpoint. Its gradient is added directly, which is what
/// autograd would give, without a graph as large as the model.
class WeightConsolidation : public Method {
public:
    explicit WeightConsolidation(const MethodSetup& setup)
        : Method({.penalty = spec::number_of(setup.parameters, "lambda")}), model_(setup.model) {}

    double prepare(const TrainingSetup& /*setup*/, const Progress& /*progress*/) override {
        for (const auto& weight : model_.weights()) {
            if (weight.pretrained && weight.trained) {
                anchors_.emplace_back(weight.leaf(), weight.leaf().clone());
            }
        }
        return 0;
    }

    at::Tensor adjust_gradients(double weight) override {
        std::vector<at::Tensor> squares;
        for (const auto& [value, anchor] : anchors_) {
            // A weight that the configuration leaves unused has no gradient, and never moves.
            if (value.grad().defined()) {
                const auto drift = value.sub(anchor);
                value.grad().add_(drift, 2 * weight);
                squares.push_back(drift.flatten().dot(drift.flatten()));
            }
        }
        return at::stack(squares).sum(at::kDouble);
    }

private:
    const model::Model& model_;
    /// Each weight, with its pre-trained value.
    std::vector<std::pair<at::Tensor, at::Tensor>> anchors_;
};

} // namespace

std::unique_ptr<Method> make_weight_consolidation(const MethodSetup& setup) {
    return std::make_unique<WeightConsolidation>(setup);
}

} // namespace eigenscope::train
