#pragma once

#include <array>
#include <cstddef>
#include <vector>

namespace eigenscope::analysis {

/// A few points of two sets, with the convex weights that bring their two hulls closest: the active set of Wolfe's
/// nearest-point method. It has at most d + 2 points, and each change costs O(points × d). Points should have norms
/// near 1, and must outlive it.
class HullSupport {
public:
    struct Member {
        const float* point;
        /// 0 for the first set and 1 for the second.
        int side;
        double weight;
    };

    HullSupport(const float* first, const float* second, std::size_t dimensions);

    /// Adds the point, moves to the best weights, and drops the members that those no longer need. Returns false and
    /// changes nothing if the point depends linearly on the members, within rounding error.
    bool admit(const float* point, int side);

    const std::vector<Member>& members() const { return members_; }
    /// The first hull's nearest point minus the second hull's.
    const std::vector<double>& difference() const { return difference_; }

private:
    bool append(const float* point, int side, double weight);
    void remove(std::size_t position);
    /// The best weights that sum to 1 on each side, whatever their signs.
    std::vector<double> affine_weights() const;
    void update_difference();

    std::vector<Member> members_;
    /// The Cholesky factor R of the Gram matrix of the members, each signed by its side and extended by that side's
    /// unit vector. Row i holds columns i and up.
    std::vector<std::vector<double>> factor_;
    /// R⁻ᵀE, where E marks each member's side.
    std::vector<std::array<double, 2>> sides_;
    std::vector<double> difference_;
};

/// +1 for the first set and −1 for the second.
inline double sign_of_side(int side) {
    return side == 0 ? 1 : -1;
}

} // namespace eigenscope::analysis
