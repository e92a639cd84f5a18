#pragma once

#include "core/base/progress.hpp"
#include "core/spec/sentence_model.hpp"

#include <filesystem>
#include <string>
#include <vector>

namespace eigenscope::hub {

/// Hashes the content of a folder's weights, its config.json and `further_files`. The folder's location has no effect.
std::string model_hash(const std::filesystem::path& folder, const std::vector<std::string>& further_files,
                       const Progress& progress);

/// Hashes the files of a checkpoint's sentence-transformers modules. The hash is empty if the vector is plain.
std::string sentence_modules_hash(const spec::SentenceModel& model, const spec::ModelConfig& config);

} // namespace eigenscope::hub
