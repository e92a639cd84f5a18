#include "core/analysis/directprobe/points.hpp"

#include "core/analysis/directprobe/hull_kernels.hpp"
#include "core/base/random.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace eigenscope::analysis {
namespace {

/// Points that nearly coincide also do so when projected onto a line, so only neighbours along one line are compared.
std::vector<int> conflict_groups(const Matrix& points, const std::vector<int>& labels) {
    Random random(0);
    std::vector<double> line(points.columns);
    std::ranges::generate(line, [&] { return random.normal(); });
    const double reach = hull_tolerance * std::sqrt(inner_product(line, line.data()));
    std::vector<std::pair<double, int>> along;
    along.reserve(points.rows);
    for (std::size_t point = 0; point < points.rows; ++point) {
        along.emplace_back(inner_product(line, points.row(point).data()), point);
    }
    std::ranges::sort(along);

    std::vector<int> groups(points.rows, -1);
    for (auto one = along.begin(); one != along.end(); ++one) {
        for (auto other = one + 1; other != along.end() && other->first - one->first <= reach; ++other) {
            const int left = one->second;
            const int right = other->second;
            if (labels[left] == labels[right] || (groups[left] >= 0 && groups[left] == groups[right]) ||
                distance_between(points.row(left), points.row(right).data()) > hull_tolerance) {
                continue;
            }
            if (groups[left] >= 0 && groups[right] >= 0) {
                std::ranges::replace(groups, int{groups[right]}, groups[left]);
            }
            const int known = std::max(groups[left], groups[right]);
            groups[left] = groups[right] = known >= 0 ? known : left;
        }
    }
    return groups;
}

} // namespace

DirectProbeFrame::DirectProbeFrame(const Matrix& points, std::span<const int> labels) : mean_(points.columns) {
    const auto count = static_cast<double>(std::ranges::count_if(labels, [](int label) { return label >= 0; }));
    for (std::size_t row = 0; row < points.rows; ++row) {
        if (labels[row] >= 0) {
            add_scaled(mean_, 1, points.row(row).data());
        }
    }
    std::ranges::for_each(mean_, [count](double& sum) { sum /= count; });
    double squares = 0;
    for (std::size_t row = 0; row < points.rows; ++row) {
        if (labels[row] >= 0) {
            auto offset = mean_;
            add_scaled(offset, -1, points.row(row).data());
            squares += inner_product(offset, offset.data());
        }
    }
    if (squares > 0) {
        // The unit is a power of two, so that scaling adds no rounding error.
        unit_ = std::ldexp(1.0, std::ilogb(std::sqrt(squares / count)));
    }
}

void DirectProbeFrame::place(std::span<const float> row, std::span<float> placed) const {
    for (std::size_t column = 0; column < row.size(); ++column) {
        placed[column] = static_cast<float>((row[column] - mean_[column]) / unit_);
    }
}

LabelledPoints::LabelledPoints(const Matrix& rows, std::span<const int> row_labels)
    : frame(rows, row_labels), point_of_row(rows.rows, -1) {
    const auto by_label_and_values = [&](std::size_t left, std::size_t right) {
        return row_labels[left] != row_labels[right]
                   ? row_labels[left] < row_labels[right]
                   : std::ranges::lexicographical_compare(rows.row(left), rows.row(right));
    };
    std::map<std::size_t, int, decltype(by_label_and_values)> first_rows(by_label_and_values);
    for (std::size_t row = 0; row < rows.rows; ++row) {
        if (row_labels[row] < 0) {
            continue;
        }
        const auto [first, is_new] = first_rows.emplace(row, labels.size());
        if (is_new) {
            labels.push_back(row_labels[row]);
            copies.push_back(0);
        }
        point_of_row[row] = first->second;
        ++copies[first->second];
    }
    points = Matrix(labels.size(), rows.columns);
    for (const auto& [row, point] : first_rows) {
        frame.place(rows.row(row), points.row(point));
    }
    conflict = conflict_groups(points, labels);
}

} // namespace eigenscope::analysis
