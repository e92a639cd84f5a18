#pragma once

#include "core/base/random.hpp"
#include "core/train/method.hpp"

#include <string>

namespace eigenscope::train {

/// A second pass over a batch, with noise on its word vectors and dropout masks of its own.
class NoisyPass {
public:
    /// Reads the parameters `noise` and `noise_scale`.
    explicit NoisyPass(const MethodSetup& setup)
        : model_(setup.model), uniform_(spec::choice_of(setup.parameters, "noise") == "uniform"),
          scale_(spec::number_of(setup.parameters, "noise_scale")) {}

    /// With `fixed_words`, this pass gives the table of words no gradient.
    at::Tensor logits(const MicroBatch& batch, bool fixed_words) const {
        const auto add_noise = [&](const at::Tensor& words) {
            const auto draw = uniform_ ? model::draw_uniform : model::draw_normal;
            const auto noise = draw(words.sizes(), scale_, derive_seed(batch.method_seed, "noise"));
            return (fixed_words ? words.detach() : words).add(model_.compute().upload(noise));
        };
        const model::Request request{.dropout_seed = derive_seed(batch.method_seed, "dropout"),
                                     .edit_words = add_noise};
        return model_.forward(batch.rows, request).logits;
    }

private:
    const model::Model& model_;
    bool uniform_;
    double scale_;
};

} // namespace eigenscope::train
