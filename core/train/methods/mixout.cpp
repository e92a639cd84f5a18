#include "core/base/random.hpp"
#include "core/train/method.hpp"

namespace eigenscope::train {
namespace {

/// Each pass uses W₀ + M ⊙ (W − W₀) / (1 − p) for every trained matrix, where M keeps an input column with the chance 1
/// − p. The expected value is W, so inference uses W itself.
class Mixout : public Method {
public:
    explicit Mixout(const MethodSetup& setup)
        : model_(setup.model), probability_(spec::number_of(setup.parameters, "probability")) {}

    double prepare(const TrainingSetup& /*setup*/, const Progress& /*progress*/) override {
        for (auto& weight : model_.weights()) {
            if (weight.linear && weight.trained) {
                weight.perturb = [this, &weight, start = weight.value.clone()](const at::Tensor& matrix) {
                    return start.lerp(matrix, column_factors(weight));
                };
            }
        }
        return 0;
    }

    std::string why_no_graphs() const override { return "draws its columns on the host, in the middle of a pass"; }

    void before_pass(const MicroBatch& batch) override { seed_ = derive_seed(batch.method_seed, "mixout"); }

private:
    at::Tensor column_factors(const model::Weight& weight) const {
        const auto draws = model::draw_uniform({weight.shape[1]}, 1, derive_seed(seed_, weight.name));
        return model_.compute().upload(draws.ge(2 * probability_ - 1).div(1 - probability_));
    }

    model::Model& model_;
    double probability_;
    std::uint64_t seed_ = 0;
};

} // namespace

std::unique_ptr<Method> make_mixout(const MethodSetup& setup) {
    return std::make_unique<Mixout>(setup);
}

} // namespace eigenscope::train
