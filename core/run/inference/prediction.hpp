#pragma once

#include "core/data/row_stream.hpp"
#include "core/run/models/model_source.hpp"

// A trained model's answers for texts that no study has.
namespace eigenscope::run {

/// Each output stands for its own name.
spec::Answers predict_outputs(const analysis::TaskKind& kind, const std::vector<std::string>& outputs,
                              const Matrix& logits);

/// Hands `write` CSV, some rows at a time: the rows' own cells, the prediction, and any probabilities. Returns
/// how many rows were cut. Throws InputError, before any of it, if the model has no head or was trained on another
/// number of texts.
std::size_t predict_rows(const ModelSource& source, data::RowStream& rows, int max_length,
                         const std::function<void(std::string_view)>& write, const Progress& progress);

} // namespace eigenscope::run
