#pragma once

#include "core/analysis/directprobe/hull.hpp"

#include <memory>

namespace eigenscope::analysis {

/// A proof that two growing sets of points are more than `hull_tolerance` apart: an empty slab between them. Points
/// are only ever appended to the sets, so each is checked against a slab once.
class Separation {
public:
    /// Nothing is proven yet; the slab is first tried across the line between the two centres.
    Separation(std::span<const float> first_centre, std::span<const float> second_centre);

    /// Whether the slab also separates the points that were appended since the last check. It costs O(d) for each.
    bool still_holds(HullPoints first, HullPoints second);
    /// Looks for another slab, starting from the last one's support. Returns false if the hulls meet. Throws Cancelled.
    bool renew(HullPoints first, HullPoints second, const std::stop_token& stop);

private:
    void set_normal(std::vector<double> normal);

    /// The slab's unit normal, which points towards the first set. Copies of a Separation share it and the support.
    std::shared_ptr<const std::vector<double>> normal_;
    std::shared_ptr<const HullSupport> support_;
    /// For each set, the lowest signed score among the points seen so far.
    std::array<double, 2> lowest_{};
    std::array<std::size_t, 2> seen_{};
};

} // namespace eigenscope::analysis
