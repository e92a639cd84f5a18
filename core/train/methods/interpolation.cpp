#include "core/train/method.hpp"
#include "core/train/weight_path.hpp"

namespace eigenscope::train {
namespace {

/// WiSE-FT: trains as usual, and then keeps only a share of each weight's change.
class Interpolation : public Method {
public:
    explicit Interpolation(const MethodSetup& setup)
        : model_(setup.model), mix_(spec::number_of(setup.parameters, "mix")) {}

    double read_pretrained(const TrainingSetup& /*setup*/, const Progress& /*progress*/) override {
        pretrained_ = pretrained_values(model_);
        return 0;
    }

    void after_last_update() override { scale_changes(model_, pretrained_, mix_); }

private:
    const model::Model& model_;
    double mix_;
    NamedValues pretrained_;
};

} // namespace

std::unique_ptr<Method> make_interpolation(const MethodSetup& setup) {
    return std::make_unique<Interpolation>(setup);
}

} // namespace eigenscope::train
