#pragma once

#include "core/store/predictions.hpp"
#include "core/store/run_folder.hpp"

#include <map>

// Each row's result in an evaluation, so that two models can be compared row by row. A run has a file for each
// evaluation and step.
namespace eigenscope::store {

/// By the key of the values that were computed from them, without its quantity.
using EvaluatedRows = std::map<ValueKey, Predictions>;

std::filesystem::path evaluated_rows_path(const RunFolder& folder, const ValueKey& key);
/// Those of the run's files that exist.
std::vector<std::filesystem::path> evaluated_rows_files(const RunFolder& folder);

/// All keys must have the same evaluation and step. Writes nothing if there are none.
void write_evaluated_rows(const RunFolder& folder, const EvaluatedRows& rows);

/// The result is empty if the rows were not stored, as by release 0.1.0. Throws InputError if the file is damaged.
Predictions read_evaluated_rows(const RunFolder& folder, const ValueKey& key);

} // namespace eigenscope::store
