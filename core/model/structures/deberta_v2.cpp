#include "core/model/structures/disentangled.hpp"
#include "core/model/structures/structures.hpp"

#include <ATen/ops/conv1d.h>

namespace eigenscope::model {
namespace {

class RelativeProjections : public SeparateProjections {
public:
    RelativeProjections(const Scope& block, const Distances& distances)
        : SeparateProjections(*declare_separate_projections(block)), distances_(distances) {
        const auto scope = block / "attention.self";
        const auto& relative = scope.config().relative;
        if (relative.span > 0 && relative.content_to_position) {
            position_key_ = relative.shares_projections ? &key : &own_key_.emplace(scope.square("pos_key_proj"));
        }
        if (relative.span > 0 && relative.position_to_content) {
            position_query_ =
                relative.shares_projections ? &query : &own_query_.emplace(scope.square("pos_query_proj"));
        }
    }
    RelativeProjections(const RelativeProjections&) = delete;
    RelativeProjections& operator=(const RelativeProjections&) = delete;

    AttentionInputs project(const at::Tensor& queries, const at::Tensor& context, std::int64_t heads,
                            const Pass& pass) const override {
        auto inputs = SeparateProjections::project(queries, context, heads, pass);
        distances_.add_terms(inputs, position_key_, position_query_, heads, pass);
        return inputs;
    }

private:
    Distances distances_;
    std::optional<Linear> own_key_;
    std::optional<Linear> own_query_;
    const Linear* position_key_ = nullptr;
    const Linear* position_query_ = nullptr;
};

/// Adds a convolution over a block's input to its output.
class Convolution {
public:
    explicit Convolution(const Scope& scope)
        : config_(scope.config().convolution), dropout_(scope.config().dropout.hidden), norm_(scope.norm("LayerNorm")) {
        const int width = scope.config().hidden_size;
        filters_ = &scope.weight("conv.weight", {width, width / config_.groups, config_.width});
        bias_ = &scope.weight("conv.bias", {width});
    }

    at::Tensor operator()(const at::Tensor& input, const at::Tensor& output, const Pass& pass) const {
        const auto padded = at::conv1d(pass.packing.pad(input).mT(), filters_->value, bias_->value, /*stride=*/1,
                                       /*padding=*/(config_.width - 1) / 2, /*dilation=*/1, config_.groups);
        const auto packed = pass.packing.unpad(padded.mT());
        const bool all_tokens = output.size(0) == packed.size(0);
        const auto wanted = all_tokens ? packed : pass.packing.read(packed);
        const auto sum = norm_(output.add(activate(config_.activation, pass.dropout(wanted, dropout_))));
        return all_tokens ? pass.packing.blank_padding(sum) : sum;
    }

private:
    spec::ConvolutionConfig config_;
    double dropout_;
    LayerNorm norm_;
    const Weight* filters_;
    const Weight* bias_;
};

} // namespace

Network declare_deberta_v2(const Scope& root) {
    auto network = declare_disentangled(root, [](const Scope& block, const Distances& distances) {
        return std::make_unique<RelativeProjections>(block, distances);
    });
    if (root.config().convolution.width > 0) {
        network.blocks.front().finish = Convolution(root / "deberta.encoder.conv");
    }
    return network;
}

} // namespace eigenscope::model
