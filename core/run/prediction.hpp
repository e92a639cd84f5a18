#pragma once

#include "core/data/row_stream.hpp"
#include "core/run/model_source.hpp"

// A trained model's answers for texts that no study has.
namespace eigenscope::run {

/// Hands `write` CSV, some rows at a time: the rows' own cells, the prediction, and any probabilities. Throws
/// InputError, before any of it, if the model has no head or was trained on another number of texts.
void predict_rows(const ModelSource& source, data::RowStream& rows, int max_length,
                  const std::function<void(std::string_view)>& write, const Progress& progress);

/// One text at a run's first or last step, as JSON: "cls" and "mean" by layer and, at the last step, "prediction" and
/// "confidence".
std::string describe_text(const std::filesystem::path& run_folder, int step, const data::Example& text);

} // namespace eigenscope::run
