#pragma once

// The transfer heads' predictions, which are stored so that two encoders can be compared row by row.

#include "core/store/predictions.hpp"
#include "core/store/run_folder.hpp"

#include <map>

namespace eigenscope::store {

enum class Stage { pretrained, tuned };
enum class TransferHead { logistic, trained };

/// Predictions by the transfer task's name and the kind of head.
using TransferPredictions = std::map<std::pair<std::string, TransferHead>, Predictions>;

std::filesystem::path transfer_path(const RunFolder& folder, Stage stage);

void write_transfer_predictions(const std::filesystem::path& path, const TransferPredictions& predictions);

/// The result is empty if no predictions were stored, as in release 0.1.0. Throws InputError if the file is damaged.
Predictions read_transfer_predictions(const std::filesystem::path& path, const std::string& task, TransferHead head);

} // namespace eigenscope::store
