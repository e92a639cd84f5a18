#pragma once

#include "core/base/matrix.hpp"

#include <algorithm>

namespace eigenscope::spec {

/// The true or the predicted labels of some rows. Each kind of task fills only one of the two members.
struct Labels {
    /// Indices into the label names, or −1 for none.
    std::vector<int> classes;
    /// Rows × label names: a score, or 1 and 0 for each label of a set.
    Matrix values;

    std::size_t size() const { return std::max(classes.size(), values.rows); }
    bool empty() const { return size() == 0; }

    template <typename Positions>
    Labels at(const Positions& positions) const {
        Labels picked{.values = Matrix(values.empty() ? 0 : std::size(positions), values.columns)};
        for (std::size_t row = 0; const auto position : positions) {
            if (!classes.empty()) {
                picked.classes.push_back(classes.at(position));
            }
            if (!values.empty()) {
                std::ranges::copy(values.row(position), picked.values.row(row++).begin());
            }
        }
        return picked;
    }
};

/// Separates the labels of a set in a workspace's rows and in predictions.
inline constexpr char label_separator = '|';

} // namespace eigenscope::spec
