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
/// A head that reads the mean, in a family whose classifier cannot, comes with a class of its own in Python.
///
/// An empty `problem_type` means single-label classification, or regression for one output.
void export_model(const Model& model, const std::string& original_config, const std::vector<std::string>& label_names,
                  const std::filesystem::path& folder, const std::string& problem_type = "");

} // namespace eigenscope::model
