#pragma once

#include "core/base/matrix.hpp"

#include <span>
#include <vector>

namespace eigenscope::analysis {

/// A distance in a DirectProbeFrame's units. Hulls closer than this always meet, and hulls more than twice as far apart
/// never do; the solver may stop anywhere between. Float32 points resolve about a tenth of it.
inline constexpr double hull_tolerance = 1e-6;

/// Moves the labelled rows' mean to the origin and their root-mean-square distance from it to between 1 and 2.
class DirectProbeFrame {
public:
    DirectProbeFrame(const Matrix& points, std::span<const int> labels);

    void place(std::span<const float> row, std::span<float> placed) const;
    /// The frame's unit of length, in the units of the original points.
    double unit() const { return unit_; }

private:
    std::vector<double> mean_;
    double unit_ = 1;
};

/// The labelled rows in a frame, with equal rows of one label taken as one point.
struct LabelledPoints {
    DirectProbeFrame frame;
    Matrix points;
    std::vector<int> labels;
    /// How many rows each point stands for.
    std::vector<std::size_t> copies;
    /// The index of each row's point, or −1 for a row without a label.
    std::vector<int> point_of_row;
    /// A group number that points share if they differ in label but lie within `hull_tolerance` of each other. It is −1
    /// for all other points.
    std::vector<int> conflict;

    LabelledPoints(const Matrix& rows, std::span<const int> row_labels);
};

} // namespace eigenscope::analysis
