#pragma once

#include "core/spec/tokens.hpp"

#include <compare>
#include <cstdint>
#include <span>
#include <vector>

// A graph fixes every shape, so a GPU's batches are brought to a few sizes by rows of filler. Those come last, attend
// only to themselves and reach no loss.
namespace eigenscope::model {

/// All that the shapes in a pass depend on.
struct BatchSize {
    std::int64_t rows = 0;
    std::int64_t filler_rows = 0;
    /// With the filler.
    std::int64_t tokens = 0;
    /// No row is longer.
    std::int64_t longest = 0;

    auto operator<=>(const BatchSize&) const = default;
};

/// `limit` is the longest row of any batch, which the model is known to take.
BatchSize rounded_size(std::span<const spec::Tokens> rows, std::int64_t limit);

/// The rows, and then the filler that brings them to their rounded `size`.
std::vector<spec::Tokens> with_filler(std::span<const spec::Tokens> rows, const BatchSize& size);

std::int64_t token_count(std::span<const spec::Tokens> rows);

} // namespace eigenscope::model
