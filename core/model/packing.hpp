#pragma once

#include "core/model/compute.hpp"

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <vector>

namespace eigenscope::model {

/// Which token of each row the head reads.
enum class ReadToken { first, last };

/// Where each row lies when a batch's tokens are laid end to end, without padding. "Packed" tensors are tokens × d.
class Packing {
public:
    Packing(std::vector<std::int64_t> lengths, ReadToken read_token, const Compute& compute);

    const std::vector<std::int64_t>& lengths() const { return lengths_; }
    std::int64_t rows() const { return std::ssize(lengths_); }
    std::int64_t tokens() const { return padded_index_.size(0); }
    std::int64_t longest() const { return longest_; }
    /// rows + 1 int32 values on the device: each row's first token, and the end.
    const at::Tensor& starts() const { return starts_; }

    /// rows × d: the tokens that the head reads.
    at::Tensor read(const at::Tensor& packed) const;
    /// A copy of `packed` with those tokens replaced.
    at::Tensor with_read(const at::Tensor& packed, const at::Tensor& replacement) const;
    /// rows × d: the mean over each row's tokens.
    at::Tensor mean(const at::Tensor& packed) const;

    /// rows × longest × d, with zeros after each row's end.
    at::Tensor pad(const at::Tensor& packed) const;
    at::Tensor unpad(const at::Tensor& padded) const;
    /// rows × (extra + longest): true for `extra` leading places, and for real tokens.
    at::Tensor mask(std::int64_t extra) const;

private:
    std::vector<std::int64_t> lengths_;
    std::int64_t longest_;
    at::Tensor length_tensor_;
    at::Tensor starts_;
    at::Tensor read_index_;
    at::Tensor padded_index_;
};

} // namespace eigenscope::model
