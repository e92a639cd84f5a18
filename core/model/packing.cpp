#include "core/model/packing.hpp"

#include <ATen/ops/arange.h>
#include <ATen/ops/embedding_bag.h>
#include <ATen/ops/segment_reduce.h>
#include <ATen/ops/tensor.h>

#include <algorithm>

namespace eigenscope::model {

Packing::Packing(std::vector<std::int64_t> lengths, ReadToken read_token, const Compute& compute,
                 std::vector<std::int64_t> padding, std::int64_t longest, std::span<const std::int64_t> skipped)
    : lengths_(std::move(lengths)), padding_(std::move(padding)),
      longest_(std::max(longest, std::ranges::max(lengths_))), length_tensor_(compute.indices(lengths_)) {
    std::vector<std::int32_t> starts = {0};
    std::vector<std::int64_t> positions;
    std::vector<std::int64_t> read_places;
    std::vector<std::int64_t> padded_places;
    for (std::int64_t row = 0; row < rows(); ++row) {
        const auto last = lengths_[row] - this->padding(row) - (skipped.empty() ? 0 : skipped[row]) - 1;
        read_places.push_back(std::ssize(padded_places) + (read_token == ReadToken::last ? last : 0));
        for (std::int64_t token = 0; token < lengths_[row]; ++token) {
            positions.push_back(token);
            padded_places.push_back(row * longest_ + token);
        }
        starts.push_back(static_cast<std::int32_t>(padded_places.size()));
    }
    starts_ = compute.upload(at::tensor(starts, at::kInt));
    positions_ = compute.indices(positions);
    read_index_ = compute.indices(read_places);
    padded_index_ = compute.indices(padded_places);
}

at::Tensor Packing::read(const at::Tensor& packed) const {
    return packed.index_select(0, read_index_);
}

at::Tensor Packing::with_read(const at::Tensor& packed, const at::Tensor& replacement) const {
    return packed.index_copy(0, read_index_, replacement);
}

at::Tensor Packing::mean(const at::Tensor& packed) const {
    if (packed.is_cpu()) {
        // On a CPU, summing bags is faster than reducing segments.
        const auto sums = at::embedding_bag(packed, at::arange(tokens(), starts_.options()), starts_.slice(0, 0, -1));
        return std::get<0>(sums).div(length_tensor_.unsqueeze(1));
    }
    return at::segment_reduce(packed, "mean", length_tensor_, {}, {}, /*axis=*/0, /*unsafe=*/true);
}

at::Tensor Packing::real_mean(const at::Tensor& packed) const {
    if (!has_padding()) {
        return mean(packed);
    }
    const auto real_tokens = length_tensor_.sub(at::tensor(padding_, at::kLong).to(packed.device()));
    return mean(blank_padding(packed)).mul(length_tensor_.div(real_tokens).unsqueeze(1));
}

at::Tensor Packing::blank_padding(const at::Tensor& packed) const {
    if (!has_padding()) {
        return packed;
    }
    auto blanked = packed.clone();
    for (std::int64_t row = 0, end = 0; row < rows(); ++row) {
        end += lengths_[row];
        blanked.slice(0, end - padding_[row], end).zero_();
    }
    return blanked;
}

at::Tensor Packing::pad(const at::Tensor& packed) const {
    auto padded = packed.new_zeros({rows() * longest_, packed.size(1)});
    return padded.index_copy_(0, padded_index_, packed).view({rows(), longest_, -1});
}

at::Tensor Packing::unpad(const at::Tensor& padded) const {
    return padded.reshape({rows() * longest_, -1}).index_select(0, padded_index_);
}

at::Tensor Packing::mask(std::int64_t extra) const {
    return at::arange(-extra, longest_, length_tensor_.options()).lt(length_tensor_.unsqueeze(1));
}

} // namespace eigenscope::model
