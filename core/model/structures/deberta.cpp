#include "core/model/structures/disentangled.hpp"
#include "core/model/structures/structures.hpp"

#include <cmath>

namespace eigenscope::model {
namespace {

/// One matrix makes queries, keys and values, interleaved head by head. Keys have no bias.
class InterleavedProjections : public Projections {
public:
    InterleavedProjections(const Scope& scope, const Distances& distances) : distances_(distances) {
        const auto& relative = scope.config().relative;
        const int width = scope.config().hidden_size;
        joint_ = scope.linear("in_proj", width, 3 * width, /*biased=*/false);
        query_bias_ = &scope.weight("q_bias", {width});
        value_bias_ = &scope.weight("v_bias", {width});
        if (relative.span > 0 && relative.content_to_position) {
            position_key_ = scope.linear("pos_proj", width, width, /*biased=*/false);
        }
        if (relative.span > 0 && relative.position_to_content) {
            position_query_ = scope.square("pos_q_proj");
        }
    }

    AttentionInputs project(const at::Tensor& queries, const at::Tensor& context, std::int64_t heads,
                            const Pass& pass) const override {
        const auto parts = joint_(context, pass.compute).view({context.size(0), heads, 3, -1}).unbind(2);
        const auto query = parts[0].flatten(1).add(query_bias_->value.to(pass.compute.precision));
        AttentionInputs inputs{.query = queries.is_same(context) ? query : pass.packing.read(query),
                               .key = parts[1].flatten(1),
                               .value = parts[2].flatten(1).add(value_bias_->value.to(pass.compute.precision)),
                               .scale = 1 / std::sqrt(parts[0].size(-1))};
        distances_.add_terms(inputs, position_key_ ? &*position_key_ : nullptr,
                             position_query_ ? &*position_query_ : nullptr, heads, pass);
        return inputs;
    }

    std::vector<Linear*> query_and_value_layers() override { return {&joint_}; }

private:
    Distances distances_;
    Linear joint_;
    const Weight* query_bias_;
    const Weight* value_bias_;
    std::optional<Linear> position_key_;
    std::optional<Linear> position_query_;
};

} // namespace

Network declare_deberta(const Scope& root) {
    return declare_disentangled(root, [](const Scope& block, const Distances& distances) {
        return std::make_unique<InterleavedProjections>(block / "attention.self", distances);
    });
}

} // namespace eigenscope::model
