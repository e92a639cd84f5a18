#pragma once

#include "core/model/layers.hpp"
#include "core/spec/tokens.hpp"

#include <functional>
#include <optional>
#include <span>

namespace eigenscope::model {

/// Changes the packed word vectors, before positions are added.
using WordEdit = std::function<at::Tensor(const at::Tensor&)>;

/// On the device: each token's row of each table. Those of a missing table are undefined.
struct TokenIndices {
    /// Without a prompt's tokens, which the others have.
    at::Tensor words;
    at::Tensor positions;
    at::Tensor types;
    /// With a prompt: each token's place among the prompt's vectors and then the words'.
    at::Tensor with_prompt;
};

/// From token ids to layer 0.
struct Embeddings {
    Weight* words = nullptr;
    /// Optional, both.
    const Weight* positions = nullptr;
    const Weight* types = nullptr;
    std::optional<LayerNorm> norm;
    /// To the blocks' width, where the tables are narrower. Families differ in which side of the norm it is on.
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
    /// Optional, n × width: prompt tuning's vectors, which come before every row's words.
    const Weight* prompt = nullptr;

    std::int64_t prompt_length() const { return prompt != nullptr ? prompt->shape.front() : 0; }
    TokenIndices upload(std::span<const spec::Tokens> rows, const Compute& compute) const;
    at::Tensor operator()(const TokenIndices& tokens, const WordEdit& edit, const Pass& pass) const;
};

} // namespace eigenscope::model
