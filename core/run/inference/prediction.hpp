#pragma once

#include "core/data/row_stream.hpp"
#include "core/run/models/model_source.hpp"

// A trained model's predictions for texts outside any study.
namespace eigenscope::run {

/// Predicts with the outputs' own names as the labels.
spec::Labels predict_outputs(const analysis::TaskKind& kind, const std::vector<std::string>& outputs,
                             const Matrix& logits);

/// Passes CSV to `write` in batches: each row's input cells, its prediction, and any probabilities. Returns the number
/// of truncated rows. Throws InputError before writing anything if the model has no head, or was trained on a different
/// number of texts per row.
std::size_t predict_rows(const ModelSource& source, data::RowStream& rows, int max_length,
                         const std::function<void(std::string_view)>& write, const Progress& progress);

} // namespace eigenscope::run
