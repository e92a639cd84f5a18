#include "core/analysis/directprobe/separation.hpp"

#include "core/analysis/directprobe/hull_kernels.hpp"
#include "core/analysis/directprobe/points.hpp"

#include <algorithm>
#include <cmath>

namespace eigenscope::analysis {

Separation::Separation(std::span<const float> first_centre, std::span<const float> second_centre) {
    std::vector<double> between(first_centre.begin(), first_centre.end());
    add_scaled(between, -1, second_centre.data());
    set_normal(std::move(between));
}

void Separation::set_normal(std::vector<double> normal) {
    if (const double length = std::sqrt(inner_product(normal, normal.data())); length > 0) {
        std::ranges::for_each(normal, [length](double& value) { value /= length; });
    }
    normal_ = std::make_shared<const std::vector<double>>(std::move(normal));
    lowest_.fill(std::numeric_limits<double>::infinity());
    seen_ = {};
}

bool Separation::still_holds(HullPoints first, HullPoints second) {
    for (const int side : {0, 1}) {
        const auto points = side == 0 ? first : second;
        for (; seen_[side] < points.size() && lowest_[0] + lowest_[1] > hull_tolerance; ++seen_[side]) {
            lowest_[side] = std::min(lowest_[side], sign_of_side(side) * inner_product(*normal_, points[seen_[side]]));
        }
    }
    return lowest_[0] + lowest_[1] > hull_tolerance;
}

bool Separation::renew(HullPoints first, HullPoints second, const std::stop_token& stop) {
    auto support = support_ ? *support_ : HullSupport(first.back(), second.back(), normal_->size());
    if (narrow_gap(support, first, second, {2 * hull_tolerance, hull_tolerance}, stop).lower <= hull_tolerance) {
        return false;
    }
    set_normal(support.difference());
    // A small support is found again as quickly as it is copied, and there may be thousands of them.
    constexpr std::size_t worth_keeping = 48;
    support_ =
        support.members().size() < worth_keeping ? nullptr : std::make_shared<const HullSupport>(std::move(support));
    return still_holds(first, second);
}

} // namespace eigenscope::analysis
