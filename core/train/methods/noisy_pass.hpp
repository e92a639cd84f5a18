#pragma once

#include "core/base/random.hpp"
#include "core/train/method.hpp"

#include <ATen/ops/constant_pad_nd.h>
#include <ATen/ops/empty_like.h>

#include <string>

namespace eigenscope::train {

/// A second pass over a batch, with noise on its word vectors and dropout masks of its own.
class NoisyPass {
public:
    /// Reads the parameters `noise` and `noise_scale`.
    explicit NoisyPass(const MethodSetup& setup)
        : model_(setup.model), uniform_(spec::choice_of(setup.parameters, "noise") == "uniform"),
          scale_(spec::number_of(setup.parameters, "noise_scale")) {}

    /// Returns the noise, words × width, for a method's `host_inputs`. Returns nothing if the device draws the noise.
    std::vector<at::Tensor> host_inputs(const MicroBatch& batch) const {
        if (model_.compute().stream_noise) {
            return {};
        }
        const auto draw = uniform_ ? model::draw_uniform : model::draw_normal;
        const auto drawn = draw({batch.tokens, model_.network().embeddings.words->shape[1]}, scale_,
                                derive_seed(batch.method_seed, "noise"));
        return {at::constant_pad_nd(drawn, {0, 0, 0, batch.inputs->encoder.words.size(0) - batch.tokens})};
    }

    /// Adds noise to the word vectors: either the noise that `method` uploaded, or new draws from the device's
    /// generator.
    at::Tensor with_noise(const at::Tensor& words, const MicroBatch& batch, const Method& method) const {
        if (!model_.compute().stream_noise) {
            return words.add(batch.method_inputs.at(&method).front());
        }
        const auto noise = at::empty_like(words);
        return words.add(uniform_ ? noise.uniform_(-scale_, scale_) : noise.normal_(0, scale_));
    }

    /// With `fixed_words`, this pass gives the word embeddings no gradient.
    at::Tensor predictions(const MicroBatch& batch, const Method& method, bool fixed_words) const {
        const auto add_noise = [&](const at::Tensor& words) {
            return with_noise(fixed_words ? words.detach() : words, batch, method);
        };
        const model::Request request{.dropout_seed = derive_seed(batch.method_seed, "dropout"),
                                     .edit_words = add_noise};
        return batch.task->forward(model_, batch, request).predictions;
    }

private:
    const model::Model& model_;
    bool uniform_;
    double scale_;
};

} // namespace eigenscope::train
