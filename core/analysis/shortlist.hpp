#pragma once

#include "core/analysis/neighbours.hpp"

#include <algorithm>
#include <limits>

namespace eigenscope::analysis {

/// The k nearest of the rows that one query has been compared with.
class Shortlist {
public:
    explicit Shortlist(std::size_t k) : k_(k) {}

    /// `self` is the query's own row, which is left out.
    void offer(std::span<const std::uint32_t> rows, const float* distances, std::uint32_t self) {
        for (std::size_t member = 0; member < rows.size(); ++member) {
            if (distances[member] < furthest_ && rows[member] != self) {
                kept_.push_back({distances[member], rows[member]});
                if (kept_.size() > 2 * k_) {
                    prune();
                }
            }
        }
    }

    /// At least k rows must have been offered. The nearest comes first.
    void write_to(std::span<Neighbour> nearest) {
        prune();
        std::ranges::sort(kept_);
        std::ranges::copy(kept_, nearest.begin());
    }

private:
    void prune() {
        std::ranges::nth_element(kept_, kept_.begin() + static_cast<std::ptrdiff_t>(k_ - 1), {},
                                 &Neighbour::squared_distance);
        kept_.resize(k_);
        furthest_ = kept_.back().squared_distance;
    }

    std::size_t k_;
    std::vector<Neighbour> kept_;
    float furthest_ = std::numeric_limits<float>::infinity();
};

} // namespace eigenscope::analysis
