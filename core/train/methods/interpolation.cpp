#ifdef EIGENSCOPE_DECLARING

#include "core/spec/method_parameters.hpp"

namespace eigenscope::spec {
namespace {

std::vector<Parameter> interpolation_parameters(const ModelConfig& /*model*/) {
    // The curve is extrapolated from the kept weights, which a smaller share would leave too little of the tuning in.
    return {{.name = "mix",
             .help = "The tuned weights' share in the model that is kept and scored",
             .default_value = 0.5,
             .minimum = 0.05,
             .maximum = 1},
            {.name = "points",
             .help = "Shares from 0 to 1 that the curve is scored at",
             .kind = ValueKind::integer,
             .default_value = 11,
             .minimum = 2,
             .maximum = 101}};
}

} // namespace

Method declare_interpolation() {
    return {.name = "wise-ft",
            .title = "WiSE-FT",
            .summary = "Interpolates between the pre-trained and the tuned weights, and scores the whole path",
            .parameters = interpolation_parameters};
}

} // namespace eigenscope::spec

#else

#include "core/train/method.hpp"
#include "core/train/weight_path.hpp"

namespace eigenscope::train {
namespace {

/// WiSE-FT: trains as it would without, and then keeps only a share of each weight's change.
class Interpolation : public Method {
public:
    explicit Interpolation(const MethodSetup& setup)
        : model_(setup.model), mix_(spec::number_of(setup.parameters, "mix")) {}

    double read_pretrained(const Job& /*job*/, const Progress& /*progress*/) override {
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

#endif
