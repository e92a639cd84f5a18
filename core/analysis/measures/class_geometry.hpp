#pragma once

#include "core/analysis/undefined.hpp"
#include "core/base/matrix.hpp"

#include <span>
#include <string>
#include <vector>

namespace eigenscope::analysis {

/// The measures of neural collapse; docs/reference/quantities.md has the formulas. All need two classes among the rows.
struct ClassGeometry {
    double nc1 = undefined;
    /// NC2 is undefined for two classes, whose means always form a simplex.
    double nc2 = undefined;
    double nc3 = undefined;
    double nc4 = undefined;
    double residual_rank = undefined;
};

/// Rows with a negative label are left out. Column c of `logits` belongs to label c; without logits, NC3 and NC4 are
/// undefined.
ClassGeometry class_geometry(const Matrix& embeddings, std::span<const int> labels, const Matrix& logits);

/// The columns of `logits` in the order of `label_names`. The result is empty unless the head's outputs are exactly
/// those labels.
Matrix logits_by_label(const Matrix& logits, const std::vector<std::string>& logit_names,
                       const std::vector<std::string>& label_names);

} // namespace eigenscope::analysis
