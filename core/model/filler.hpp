#pragma once

#include "core/spec/tokens.hpp"

#include <compare>
#include <cstdint>
#include <span>
#include <vector>

// A CUDA graph fixes every shape, so a GPU's batches are rounded up to a few sizes with filler rows. These rows come
// last, attend only to themselves and do not enter the loss.
namespace eigenscope::model {

/// All that the shapes in a pass depend on.
struct BatchSize {
    std::int64_t rows = 0;
    std::int64_t filler_rows = 0;
    /// The number of tokens, including the filler's.
    std::int64_t tokens = 0;
    /// An upper bound on the length of a row.
    std::int64_t longest = 0;
    /// The number of training rows, each of which may be several of `rows`.
    std::int64_t examples = 0;

    auto operator<=>(const BatchSize&) const = default;
};

/// `limit` is the longest row of any batch, which the model is known to take.
BatchSize rounded_size(std::span<const spec::Tokens> rows, std::int64_t limit);

/// The rows, and then the filler that brings them to their rounded `size`.
std::vector<spec::Tokens> with_filler(std::span<const spec::Tokens> rows, const BatchSize& size);

std::int64_t token_count(std::span<const spec::Tokens> rows);

} // namespace eigenscope::model
