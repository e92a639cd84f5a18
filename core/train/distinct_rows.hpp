#pragma once

#include "core/base/matrix.hpp"
#include "core/base/progress.hpp"
#include "core/spec/tokens.hpp"

#include <span>
#include <vector>

namespace eigenscope::train {

/// The first of each set of equal rows, in their order, and the way back to all of them.
class DistinctRows {
public:
    /// `all` must outlive it.
    explicit DistinctRows(std::span<const spec::Tokens> all);

    std::span<const spec::Tokens> rows() const { return copies_.empty() ? all_ : copies_; }
    /// Makes a matrix with a row for each distinct row one with a row for each of all. An empty one stays empty.
    void spread(Matrix& matrix) const;
    /// Reports work on the distinct rows as work on all. `progress` must outlive the result.
    Progress scaled(const Progress& progress) const;

private:
    std::span<const spec::Tokens> all_;
    /// Empty if no row is repeated.
    std::vector<spec::Tokens> copies_;
    /// Of each row among the distinct ones.
    std::vector<std::size_t> places_;
};

} // namespace eigenscope::train
