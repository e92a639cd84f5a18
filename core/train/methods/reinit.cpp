#include "core/train/method.hpp"

namespace eigenscope::train {
namespace {

/// Re-initialises the top blocks and the pooler.
class Reinit : public Method {
public:
    explicit Reinit(const MethodSetup& setup)
        : model_(setup.model), kept_layers_(model_.config().layers - spec::integer_of(setup.parameters, "layers")),
          seed_(setup.seed) {}

    double prepare(const TrainingSetup& /*setup*/, const Progress& /*progress*/) override {
        for (const auto& weight : model_.weights()) {
            if (weight.layer > kept_layers_ || (weight.role == model::Role::pooler && weight.pretrained)) {
                weight.assign(model::fresh_value(weight, model_.config().initializer_range, seed_));
            }
        }
        return 0;
    }

private:
    const model::Model& model_;
    int kept_layers_;
    std::uint64_t seed_;
};

} // namespace

std::unique_ptr<Method> make_reinit(const MethodSetup& setup) {
    return std::make_unique<Reinit>(setup);
}

} // namespace eigenscope::train
