#pragma once

#include "core/store/run_record.hpp"

#include <optional>
#include <string>

namespace eigenscope::results {

/// The README.md of an exported model, with its score and its retention. `mix` is the share of the fine-tuned weights,
/// if the export mixed them.
std::string model_card(const store::RunRecord& run, std::optional<double> mix);

} // namespace eigenscope::results
