#pragma once

#include "core/model/kernels/attend.hpp"

// Attention on the packed tokens themselves, in one call for all rows. Neither form takes a `bias` or a prefix.

namespace eigenscope::model {

/// The fused CPU kernel. It draws the same dropout masks as row-by-row attention does.
at::Tensor attend_fused(const AttentionInputs& inputs, const AttentionOptions& options, const Pass& pass);

/// Whether FlashAttention takes heads of this width. It also needs bfloat16.
bool suits_flash_attention(std::int64_t head_width);
/// Finds out by running FlashAttention on the GPU, since support depends on the card and on how LibTorch was built.
bool has_flash_attention(at::Device device);
/// This supports no rotary positions, shared keys or distance bias. With single queries, a window must be causal.
at::Tensor attend_flash(const AttentionInputs& inputs, const AttentionOptions& options, const Pass& pass);

} // namespace eigenscope::model
