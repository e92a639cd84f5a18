#include "core/model/sentence_modules.hpp"

#include "core/base/error.hpp"
#include "core/model/formats/checkpoint.hpp"
#include "core/model/loading.hpp"

#include <ATen/ops/cat.h>
#include <ATen/ops/gelu.h>
#include <ATen/ops/layer_norm.h>
#include <ATen/ops/linear.h>
#include <ATen/ops/silu.h>
#include <fmt/ranges.h>

#include <cmath>

namespace eigenscope::model {
namespace {

using VectorMap = std::function<at::Tensor(const at::Tensor&)>;

class ModuleWeights {
public:
    ModuleWeights(const std::filesystem::path& folder, at::Device device)
        : folder_(folder), checkpoint_(folder), device_(device) {}

    bool has(const std::string& name) const { return checkpoint_.tensors().contains(name); }

    /// A size of 0 in `shape` stands for any size.
    at::Tensor take(const std::string& name, const spec::Shape& shape) const {
        if (!has(name) || checkpoint_.tensors().at(name).type == ElementType::other) {
            throw InputError("the weights in {} lack the floating-point tensor {}", folder_.string(), name);
        }
        const auto& stored = checkpoint_.tensors().at(name);
        if (!std::ranges::equal(stored.shape, shape,
                                [](auto own, auto needed) { return own == needed || needed == 0; })) {
            throw InputError("in {}, {} has the shape {}, which does not fit vectors of {} dimensions",
                             folder_.string(), name, stored.shape, shape.back());
        }
        return to_tensor(stored).to(device_);
    }

private:
    std::filesystem::path folder_;
    Checkpoint checkpoint_;
    at::Device device_;
};

VectorMap activation_of(const spec::SentenceLayer& layer) {
    static const std::map<std::string, VectorMap> known = {
        {"Identity", [](const at::Tensor& input) { return input; }},
        {"Tanh", [](const at::Tensor& input) { return input.tanh(); }},
        {"ReLU", [](const at::Tensor& input) { return input.relu(); }},
        {"Sigmoid", [](const at::Tensor& input) { return input.sigmoid(); }},
        {"GELU", [](const at::Tensor& input) { return at::gelu(input); }},
        {"SiLU", [](const at::Tensor& input) { return at::silu(input); }}};
    if (!known.contains(layer.activation)) {
        throw InputError(
            "the Dense module in {} has the activation {}, but only Identity, Tanh, ReLU, Sigmoid, GELU and "
            "SiLU are supported",
            layer.folder.string(), layer.activation);
    }
    return known.at(layer.activation);
}

/// Sets `width` to the number of outputs.
VectorMap dense_layer(const spec::SentenceLayer& layer, const ModuleWeights& weights, std::int64_t& width) {
    const auto matrix = weights.take("linear.weight", {0, width});
    const auto outputs = matrix.size(0);
    const auto bias = weights.has("linear.bias") ? weights.take("linear.bias", {outputs}) : at::Tensor();
    const auto shortcut =
        layer.adds_input && outputs != width ? weights.take("residual.weight", {outputs, width}) : at::Tensor();
    width = outputs;
    return [=, activation = activation_of(layer), adds_input = layer.adds_input](const at::Tensor& input) {
        const auto output = activation(at::linear(input, matrix, bias));
        return !adds_input ? output : output.add(shortcut.defined() ? at::linear(input, shortcut) : input);
    };
}

/// `states` is rows × tokens × d. `places` is rows × tokens: each pooled token's place counted from 1, and otherwise 0.
at::Tensor pool_tokens(const std::string& mode, const at::Tensor& states, const at::Tensor& places) {
    const auto pooled = places.gt(0).to(at::kFloat);
    if (mode == "cls" || mode == "lasttoken") {
        const auto chosen = (mode == "cls" ? pooled : places).argmax(1).view({-1, 1, 1});
        return states.take_along_dim(chosen, 1).squeeze(1);
    }
    if (mode == "max") {
        return states.masked_fill(places.eq(0).unsqueeze(2), -INFINITY).amax(1);
    }
    const auto& weights = mode == "weightedmean" ? places : pooled;
    const auto total = weights.sum(1, /*keepdim=*/true).clamp_min(1);
    return weights.unsqueeze(1).bmm(states).squeeze(1).div(mode == "mean_sqrt_len_tokens" ? total.sqrt() : total);
}

} // namespace

SentenceModules::SentenceModules(const spec::SentenceModel& model, std::int64_t width, at::Device device)
    : pooling_modes_(model.pooling_modes), pools_prompt_(model.pools_prompt) {
    width *= std::ssize(pooling_modes_);
    for (const auto& layer : model.layers) {
        if (layer.type == "Normalize") {
            layers_.emplace_back(
                [](const at::Tensor& input) { return input.div(input.norm(2, 1, /*keepdim=*/true).clamp_min(1e-12)); });
        } else if (const ModuleWeights weights(layer.folder, device); layer.type == "Dense") {
            layers_.push_back(dense_layer(layer, weights, width));
        } else {
            layers_.emplace_back([gain = weights.take("norm.weight", {width}),
                                  bias = weights.take("norm.bias", {width})](const at::Tensor& input) {
                return at::layer_norm(input, gain.sizes(), gain, bias);
            });
        }
    }
    if (model.dimensions) {
        layers_.emplace_back([kept = *model.dimensions](const at::Tensor& input) { return input.slice(1, 0, kept); });
    }
}

at::Tensor SentenceModules::embed(const Packing& packing, const at::Tensor& states, int prompt_tokens) const {
    return embed(packing, states, states.new_full({1, 1}, prompt_tokens));
}

at::Tensor SentenceModules::embed(const Packing& packing, const at::Tensor& states,
                                  const at::Tensor& prompt_tokens) const {
    auto places = packing.pad(packing.positions().add(1).to(at::kFloat).unsqueeze(1)).squeeze(2);
    places = pools_prompt_ ? places : places.mul(places.gt(prompt_tokens));
    const auto padded = packing.pad(states);
    std::vector<at::Tensor> parts;
    parts.reserve(pooling_modes_.size());
    for (const auto& mode : pooling_modes_) {
        parts.push_back(pool_tokens(mode, padded, places));
    }
    auto vectors = at::cat(parts, 1);
    for (const auto& layer : layers_) {
        vectors = layer(vectors);
    }
    return vectors.contiguous();
}

} // namespace eigenscope::model
