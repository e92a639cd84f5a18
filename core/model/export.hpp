#pragma once

#include "core/model/model.hpp"

#include <filesystem>
#include <string>
#include <vector>

namespace eigenscope::model {

/// Writes config.json and model.safetensors for the family's sequence classifier in `transformers`, with low-rank
/// updates and reweighings merged. `original_config` is the text of the config.json that the model was built from.
///
/// A model with a prefix or a prompt becomes a `peft` adapter instead, with those two files in the subfolder `base`.
void export_model(const Model& model, const std::string& original_config, const std::vector<std::string>& label_names,
                  const std::filesystem::path& folder);

} // namespace eigenscope::model
