#pragma once

#include "core/base/matrix.hpp"

#include <span>

namespace eigenscope::analysis {

/// Fits a linear head to frozen embeddings and returns its logits for `queries`, n × classes.
///
/// It minimises the summed cross-entropy plus half the squared weights, on standardised features, so that the score
/// depends on neither the vectors' scale nor a learning rate. `labels` are from 0 to classes − 1.
Matrix linear_probe_logits(const Matrix& embeddings, std::span<const int> labels, int classes, const Matrix& queries);

} // namespace eigenscope::analysis
