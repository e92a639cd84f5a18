#pragma once

#include "core/model/compute.hpp"

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <span>
#include <vector>

namespace eigenscope::model {

/// Which token of each row the head reads.
enum class ReadToken { first, last };

/// Where each row lies when a batch's tokens are laid end to end, without padding. "Packed" tensors are tokens × d.
class Packing {
public:
    /// `padding` is empty, or says how many of each row's last tokens are padding that was packed on purpose. `longest`
    /// may be more than any row's length, so that batches share their shapes. `skipped` is empty, or says how many real
    /// tokens follow the last one that may be read.
    Packing(std::vector<std::int64_t> lengths, ReadToken read_token, const Compute& compute,
            std::vector<std::int64_t> padding = {}, std::int64_t longest = 0,
            std::span<const std::int64_t> skipped = {});

    const std::vector<std::int64_t>& lengths() const { return lengths_; }
    std::int64_t rows() const { return std::ssize(lengths_); }
    std::int64_t tokens() const { return padded_index_.size(0); }
    std::int64_t longest() const { return longest_; }
    bool has_padding() const { return !padding_.empty(); }
    std::int64_t padding(std::int64_t row) const { return has_padding() ? padding_[row] : 0; }
    /// rows + 1 int32 values on the device: each row's first token, and the end.
    const at::Tensor& starts() const { return starts_; }
    /// On the device: each token's place in its row.
    const at::Tensor& positions() const { return positions_; }

    /// rows × d: the tokens that the head reads.
    at::Tensor read(const at::Tensor& packed) const;
    /// A copy of `packed` in which the tokens that the head reads are replaced.
    at::Tensor with_read(const at::Tensor& packed, const at::Tensor& replacement) const;
    /// rows × d: the mean over each row's tokens.
    at::Tensor mean(const at::Tensor& packed) const;
    /// rows × d: the mean over each row's tokens, leaving out padding.
    at::Tensor real_mean(const at::Tensor& packed) const;

    /// Returns `packed` with zeros for the padding tokens.
    at::Tensor blank_padding(const at::Tensor& packed) const;

    /// rows × longest × d, with zeros after each row's end.
    at::Tensor pad(const at::Tensor& packed) const;
    at::Tensor unpad(const at::Tensor& padded) const;
    /// rows × (extra + longest): true for `extra` leading places, and for real tokens.
    at::Tensor mask(std::int64_t extra) const;

private:
    std::vector<std::int64_t> lengths_;
    std::vector<std::int64_t> padding_;
    std::int64_t longest_;
    at::Tensor length_tensor_;
    at::Tensor starts_;
    at::Tensor positions_;
    at::Tensor read_index_;
    at::Tensor padded_index_;
};

} // namespace eigenscope::model
