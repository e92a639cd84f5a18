#pragma once

#include "core/base/matrix.hpp"
#include "core/base/progress.hpp"
#include "core/spec/tokens.hpp"

#include <span>
#include <vector>

namespace eigenscope::train {

/// The rows without their duplicates, in their original order, with a mapping back to all rows.
class DistinctRows {
public:
    /// `all` must outlive this object.
    explicit DistinctRows(std::span<const spec::Tokens> all);

    std::span<const spec::Tokens> rows() const { return copies_.empty() ? all_ : copies_; }
    /// Expands a matrix with a row for each distinct row to one with a row for each original row. An empty matrix stays
    /// empty.
    void spread(Matrix& matrix) const;
    /// Rescales progress over the distinct rows to progress over all rows. `progress` must outlive the result.
    Progress scaled(const Progress& progress) const;

private:
    std::span<const spec::Tokens> all_;
    /// The distinct rows. Empty if no row is repeated.
    std::vector<spec::Tokens> copies_;
    /// For each original row, its position among the distinct rows.
    std::vector<std::size_t> places_;
};

} // namespace eigenscope::train
