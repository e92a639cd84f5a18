#pragma once

#include "core/spec/model_config.hpp"
#include "core/spec/pooling.hpp"

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace eigenscope::spec {

/// How a checkpoint turns a text into the vector that it is compared by.
struct SentenceModel {
    Pooling pooling = Pooling::mean;
    /// False if search is by the inner product of the vectors as they are.
    bool normalised = true;
    std::optional<int> max_length;
    /// Texts that are put before the user's own.
    std::string default_prompt;
    std::string query_prompt;
    std::string document_prompt;
    /// The parts of the checkpoint that are not applied, such as "its Dense module".
    std::vector<std::string> left_out;
};

/// Reads the files of sentence-transformers that lie in the encoder's folder, or in the folder above it. Without them,
/// texts are compared by the cosine of [MEAN]. Throws InputError for a damaged file.
SentenceModel read_sentence_model(const std::filesystem::path& encoder, const ModelConfig& config);

/// The paths of the modules' own settings, relative to `root`, which holds modules.json. It is empty without that file.
std::vector<std::string> sentence_module_files(const std::filesystem::path& root);

inline constexpr const char* sentence_prompts_name = "config_sentence_transformers.json";

} // namespace eigenscope::spec
