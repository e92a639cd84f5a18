#include "core/analysis/directprobe/hull.hpp"

#include "core/analysis/directprobe/hull_kernels.hpp"
#include "core/base/error.hpp"

#include <algorithm>
#include <cmath>

namespace eigenscope::analysis {
namespace {

constexpr double relative_gap_goal = 1e-9;

/// A point that lies nearer the other hull than its own side's members do.
struct Violator {
    const float* point;
    int side;
    /// How much nearer the point lies, times the length of the support's `difference`.
    double depth;
};

double length_of(const std::vector<double>& vector) {
    return std::sqrt(inner_product(vector, vector.data()));
}

double signed_score(const HullSupport& support, const float* point, int side) {
    return sign_of_side(side) * inner_product(support.difference(), point);
}

/// The signed score that all members of a side share.
std::array<double, 2> member_levels(const HullSupport& support) {
    std::array<double, 2> levels{};
    for (const int side : {0, 1}) {
        const auto member = std::ranges::find(support.members(), side, &HullSupport::Member::side);
        levels[side] = signed_score(support, member->point, side);
    }
    return levels;
}

/// Scores every point. Returns the slab's width times the length of the difference.
double find_violators(const HullSupport& support, const std::array<HullPoints, 2>& sets, std::vector<Violator>& found) {
    const auto levels = member_levels(support);
    double width = 0;
    found.clear();
    for (const int side : {0, 1}) {
        double lowest = levels[side];
        for (const float* point : sets[side]) {
            const double score = signed_score(support, point, side);
            lowest = std::min(lowest, score);
            if (score < levels[side]) {
                found.push_back({point, side, levels[side] - score});
            }
        }
        width += lowest;
    }
    return width;
}

/// Scoring every point costs more than admitting one, so several of the deepest violators are admitted per scan.
void admit_deepest(HullSupport& support, std::vector<Violator>& violators, double touching) {
    constexpr double share_worth_admitting = 0.2;
    const auto kept = std::min(violators.size(), std::clamp<std::size_t>(support.members().size() / 2, 24, 256));
    std::ranges::nth_element(violators, violators.begin() + static_cast<std::ptrdiff_t>(kept) - 1, std::greater(),
                             &Violator::depth);
    violators.resize(kept);
    const double shallowest = share_worth_admitting * std::ranges::max(violators, {}, &Violator::depth).depth;
    while (!violators.empty()) {
        const auto deepest = std::ranges::max_element(violators, {}, &Violator::depth);
        if (deepest->depth < shallowest) {
            return;
        }
        const bool moved = support.admit(deepest->point, deepest->side);
        violators.erase(deepest);
        if (length_of(support.difference()) <= touching) {
            return;
        }
        if (moved) {
            const auto levels = member_levels(support);
            for (auto& violator : violators) {
                violator.depth = levels[violator.side] - signed_score(support, violator.point, violator.side);
            }
        }
    }
}

} // namespace

HullGap narrow_gap(HullSupport& support, HullPoints first, HullPoints second, HullGoal goal,
                   const std::stop_token& stop) {
    std::vector<Violator> violators;
    double previous = std::numeric_limits<double>::infinity();
    while (true) {
        throw_if_cancelled(stop);
        const double upper = length_of(support.difference());
        if (upper <= goal.touching) {
            return {-1, upper};
        }
        const double lower = find_violators(support, {first, second}, violators) / upper;
        const bool stalled = violators.empty() || upper >= previous;
        if (lower > goal.apart || upper - lower <= relative_gap_goal * upper || stalled) {
            return {lower, upper};
        }
        previous = upper;
        admit_deepest(support, violators, goal.touching);
    }
}

} // namespace eigenscope::analysis
