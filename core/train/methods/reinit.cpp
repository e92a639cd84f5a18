#ifdef EIGENSCOPE_DECLARING

#include "core/spec/method_parameters.hpp"

namespace eigenscope::spec {
namespace {

std::vector<Parameter> reinit_parameters(const ModelConfig& model) {
    auto layers = top_layers_parameter(model, "Top blocks that are drawn afresh", 2, 1);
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
            .summary = "Draws the top blocks afresh before fine-tuning",
            .parameters = reinit_parameters};
}

} // namespace eigenscope::spec

#else

#include "core/train/method.hpp"

namespace eigenscope::train {
namespace {

/// Draws the top blocks afresh, and the pooler with them.
class Reinit : public Method {
public:
    explicit Reinit(const MethodSetup& setup)
        : model_(setup.model), kept_layers_(model_.config().layers - spec::integer_of(setup.parameters, "layers")),
          seed_(setup.seed) {}

    double prepare(const Job& /*job*/, const Progress& /*progress*/) override {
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

#endif
