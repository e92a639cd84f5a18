#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace eigenscope::analysis {

/// Vectors rounded to 8 bits a value, each with a scale of its own. Their products are whole numbers, and so the same
/// with any vector instructions.
class QuantisedRows {
public:
    explicit QuantisedRows(std::size_t columns) : width_((columns + 3) / 4 * 4) {}

    std::size_t size() const { return scales_.size(); }
    void clear();
    /// Adds `vector` − `origin`. The rounding error is a share of that difference, so a near origin keeps it small.
    void add(std::span<const float> vector, std::span<const float> origin);

private:
    friend class QuantisedCell;

    std::size_t width_;
    std::vector<std::int8_t> values_;
    std::vector<float> scales_;
    std::vector<float> squared_norms_;
    std::vector<std::int32_t> sums_;
};

/// Quantised rows, laid out for comparing them with many others.
class QuantisedCell {
public:
    QuantisedCell() = default;
    explicit QuantisedCell(const QuantisedRows& rows);

    /// The number of rows, rounded up to whole panels.
    std::size_t stride() const { return scales_.size(); }
    /// Sets distances[i * stride() + j] to the squared distance between query i and row j.
    void compare(const QuantisedRows& queries, std::vector<float>& distances) const;

private:
    /// Panels of 32 rows, stored four columns at a time, with 128 added to each value.
    std::vector<std::uint8_t> panels_;
    std::vector<float> scales_;
    std::vector<float> squared_norms_;
};

} // namespace eigenscope::analysis
