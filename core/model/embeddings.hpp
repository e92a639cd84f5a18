#pragma once

#include "core/model/layers.hpp"
#include "core/spec/tokens.hpp"

#include <functional>
#include <optional>
#include <span>

namespace eigenscope::model {

/// Changes the packed word vectors, before positions are added.
using WordEdit = std::function<at::Tensor(const at::Tensor&)>;

/// Each token's row in each embedding table, on the device. The tensor is undefined if the model lacks the table.
struct TokenIndices {
    /// `words` leaves out a prompt's tokens, whereas `positions` and `types` include them.
    at::Tensor words;
    at::Tensor positions;
    at::Tensor types;
    /// If there is a prompt, each token's index into the prompt's vectors followed by the word vectors.
    at::Tensor with_prompt;
};

/// Turns token ids into the states of layer 0.
struct Embeddings {
    Weight* words = nullptr;
    /// Both of these tables are optional.
    const Weight* positions = nullptr;
    const Weight* types = nullptr;
    std::optional<LayerNorm> norm;
    /// A projection to the blocks' width, for narrower tables. Families differ in which side of the norm it is on.
    std::optional<Linear> widen_before_norm;
    std::optional<Linear> widen_after_norm;
    double word_scale = 1;
    double dropout = 0;
    /// This token's vector gets no gradient; -1 for none.
    std::int64_t pad_id = 0;
    std::int64_t first_position = 0;
    /// RoBERTa gives a padding token, even one written in the text, the position `pad_id` and does not count it.
    bool positions_skip_padding = false;
    /// DeBERTa sets a padding token's vector to 0 after the norm.
    bool blanks_padding = false;
    /// Prompt tuning's optional vectors, n × width, which come before every row's words.
    const Weight* prompt = nullptr;

    std::int64_t prompt_length() const { return prompt != nullptr ? prompt->shape.front() : 0; }
    TokenIndices upload(std::span<const spec::Tokens> rows, const Compute& compute) const;
    at::Tensor operator()(const TokenIndices& tokens, const WordEdit& edit, const Pass& pass) const;
};

} // namespace eigenscope::model
