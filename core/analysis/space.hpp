#pragma once

#include "core/base/matrix.hpp"

#include <cstdint>
#include <span>
#include <vector>

namespace eigenscope::analysis {

enum class Distance { cosine, euclidean };

/// A view of a matrix in which Euclidean distance orders the rows as the metric does. Rows are centred and scaled as
/// they are read, so that float32 products neither overflow nor drown in a common offset, and nothing is copied.
class Space {
public:
    /// The matrix must outlive this object. Throws as `require_finite` does.
    Space(const Matrix& points, Distance metric = Distance::cosine);

    std::size_t rows() const { return points_.rows; }
    /// By cosine, a row of zeros gets a direction of its own through one further column.
    std::size_t columns() const { return mean_.size(); }

    void read(std::size_t row, std::span<float> out) const { place(points_.row(row), factors_[row], out); }
    Matrix read(std::span<const std::uint32_t> rows) const;
    /// Where a further vector lies in this space.
    std::vector<float> place(std::span<const float> vector) const;
    /// Whether all rows lie at one point.
    bool is_a_point() const;

private:
    double factor_of(double length) const;
    void place(std::span<const float> vector, double factor, std::span<float> out) const;

    const Matrix& points_;
    Distance metric_;
    /// What each row is multiplied by before it is centred. It is 0 for a row that has no direction.
    std::vector<double> factors_;
    std::vector<double> mean_;
    double scale_ = 1;
};

/// The numbers from 0 to count − 1.
std::vector<std::uint32_t> first_rows(std::size_t count);
/// At most `most` of that many rows, drawn at random but always the same.
std::vector<std::uint32_t> sampled_rows(std::size_t count, std::size_t most);

float squared_distance(std::span<const float> first, std::span<const float> second);

} // namespace eigenscope::analysis
