#include "core/analysis/directprobe/hull_support.hpp"

#include "core/analysis/directprobe/hull_kernels.hpp"

#include <algorithm>
#include <cmath>

namespace eigenscope::analysis {
namespace {

/// The least share of a point's squared norm that must lie outside the members' span. Less could be rounding error.
constexpr double least_independent_share = 1e-15;

} // namespace

HullSupport::HullSupport(const float* first, const float* second, std::size_t dimensions) : difference_(dimensions) {
    append(first, 0, 1);
    append(second, 1, 1);
    update_difference();
}

bool HullSupport::append(const float* point, int side, double weight) {
    const std::vector<double> wide(point, point + difference_.size());
    std::vector<double> column(members_.size());
    for (std::size_t index = 0; index < members_.size(); ++index) {
        const double product = inner_product(wide, members_[index].point);
        column[index] = members_[index].side == side ? product + 1 : -product;
    }
    std::array<double, 2> marks{};
    marks[side] = 1;
    for (std::size_t row = 0; row < column.size(); ++row) {
        column[row] /= factor_[row].front();
        add_scaled(std::span(column).subspan(row + 1), -column[row], factor_[row].data() + 1);
        marks[0] -= column[row] * sides_[row][0];
        marks[1] -= column[row] * sides_[row][1];
    }
    const double squared_norm = inner_product(wide, point) + 1;
    const double outside = squared_norm - inner_product(column, column.data());
    if (members_.size() == difference_.size() + 2 || outside <= least_independent_share * squared_norm) {
        return false;
    }
    for (std::size_t row = 0; row < column.size(); ++row) {
        factor_[row].push_back(column[row]);
    }
    const double diagonal = std::sqrt(outside);
    factor_.push_back({diagonal});
    sides_.push_back({marks[0] / diagonal, marks[1] / diagonal});
    members_.push_back({point, side, weight});
    return true;
}

void HullSupport::remove(std::size_t position) {
    for (std::size_t row = 0; row <= position; ++row) {
        factor_[row].erase(factor_[row].begin() + static_cast<std::ptrdiff_t>(position - row));
    }
    // Each row below now starts one column left of the diagonal, which a rotation clears.
    for (std::size_t row = position; row + 1 < factor_.size(); ++row) {
        auto& upper = factor_[row];
        auto& lower = factor_[row + 1];
        const double length = std::sqrt(upper.front() * upper.front() + lower.front() * lower.front());
        const double cosine = upper.front() / length;
        const double sine = lower.front() / length;
        rotate_pair(upper, lower.data(), cosine, sine);
        rotate_pair(sides_[row], sides_[row + 1].data(), cosine, sine);
        lower.erase(lower.begin());
    }
    factor_.pop_back();
    sides_.pop_back();
    members_.erase(members_.begin() + static_cast<std::ptrdiff_t>(position));
}

std::vector<double> HullSupport::affine_weights() const {
    // With Z = R⁻ᵀE, the weights are R⁻¹ Z (ZᵀZ)⁻¹ (1, 1)ᵀ.
    double first = 0;
    double mixed = 0;
    double second = 0;
    for (const auto& [left, right] : sides_) {
        first += left * left;
        mixed += left * right;
        second += right * right;
    }
    const double determinant = first * second - mixed * mixed;
    std::vector<double> weights(members_.size());
    for (std::size_t row = weights.size(); row-- > 0;) {
        const double target = (sides_[row][0] * (second - mixed) + sides_[row][1] * (first - mixed)) / determinant;
        const double known = inner_product(std::span(weights).subspan(row + 1), factor_[row].data() + 1);
        weights[row] = (target - known) / factor_[row].front();
    }
    return weights;
}

bool HullSupport::admit(const float* point, int side) {
    if (!append(point, side, 0)) {
        return false;
    }
    while (true) {
        // Walks towards the affine weights until one would turn negative, and drops that member.
        const auto target = affine_weights();
        double step = 1;
        auto leaving = members_.size();
        for (std::size_t index = 0; index < members_.size(); ++index) {
            const double weight = members_[index].weight;
            if (target[index] < 0 && weight / (weight - target[index]) <= step) {
                step = weight / (weight - target[index]);
                leaving = index;
            }
        }
        for (std::size_t index = 0; index < members_.size(); ++index) {
            auto& weight = members_[index].weight;
            weight = std::max(0.0, weight + step * (target[index] - weight));
        }
        if (leaving == members_.size()) {
            break;
        }
        remove(leaving);
    }
    update_difference();
    return true;
}

void HullSupport::update_difference() {
    // Rounding in the solve must not let the sums drift from 1, or the two points would leave their hulls.
    std::array<double, 2> sums{};
    for (const auto& member : members_) {
        sums[member.side] += member.weight;
    }
    std::ranges::fill(difference_, 0);
    for (auto& member : members_) {
        member.weight /= sums[member.side];
        add_scaled(difference_, sign_of_side(member.side) * member.weight, member.point);
    }
}

} // namespace eigenscope::analysis
