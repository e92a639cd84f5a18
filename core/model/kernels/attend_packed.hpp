#pragma once

#include "core/model/kernels/attend.hpp"

// Attention on the packed tokens themselves, in one call for all rows. Neither form takes a `bias` or a prefix.

namespace eigenscope::model {

/// On a CPU, with the dropout masks that attention row by row would draw.
at::Tensor attend_fused(const AttentionInputs& inputs, const AttentionOptions& options, const Pass& pass);

/// Whether FlashAttention takes heads of this width. It also needs bfloat16.
bool suits_flash_attention(std::int64_t head_width);
/// Tries it on a GPU, since it depends on the card and on how LibTorch was built.
bool has_flash_attention(at::Device device);
/// Takes no rotary positions, shared keys or distance bias, and for single queries no window but a causal one.
at::Tensor attend_flash(const AttentionInputs& inputs, const AttentionOptions& options, const Pass& pass);

} // namespace eigenscope::model
