#pragma once

// What the linear heads for other tasks predicted, so that two encoders can be compared row by row.

#include "core/store/predictions.hpp"
#include "core/store/run_folder.hpp"

#include <map>

namespace eigenscope::store {

enum class Stage { pretrained, tuned };
enum class TransferHead { logistic, trained };

/// By the other task's name and the head.
using TransferPredictions = std::map<std::pair<std::string, TransferHead>, Predictions>;

std::filesystem::path transfer_path(const RunFolder& folder, Stage stage);

void write_transfer_predictions(const std::filesystem::path& path, const TransferPredictions& predictions);

/// Empty if they were not stored, as by release 0.1.0. Throws InputError if the file is damaged.
Predictions read_transfer_predictions(const std::filesystem::path& path, const std::string& task, TransferHead head);

} // namespace eigenscope::store
