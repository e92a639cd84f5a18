#pragma once

#include "core/spec/model_config.hpp"
#include "core/spec/pooling.hpp"

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace eigenscope::spec {

/// A module of sentence-transformers that changes the pooled vector.
struct SentenceLayer {
    /// "Dense", "LayerNorm" or "Normalize".
    std::string type;
    /// The folder with its weights.
    std::filesystem::path folder;
    /// For Dense: the name of a class in torch.nn, such as "Tanh".
    std::string activation;
    bool adds_input = false;
};

/// How a checkpoint turns a text into the vector that it is compared by.
struct SentenceModel {
    /// The folder with modules.json. It is empty if the checkpoint has no files of sentence-transformers.
    std::filesystem::path root;
    /// The poolings whose vectors are laid side by side, by their names in sentence-transformers.
    std::vector<std::string> pooling_modes{"mean"};
    bool pools_prompt = true;
    std::vector<SentenceLayer> layers;
    /// The number of leading dimensions that are kept.
    std::optional<int> dimensions;

    /// The one of [CLS] and [MEAN] that is nearest to the pooling.
    Pooling pooling = Pooling::mean;
    /// Whether the vector is `pooling` itself, apart from its length.
    bool is_plain = true;
    /// False if search is by the inner product of the vectors as they are.
    bool normalised = true;
    int max_length = 0;
    /// Texts that are put before the user's own.
    std::string default_prompt;
    std::string query_prompt;
    std::string document_prompt;
    /// The parts of the checkpoint that are not applied, such as "its CNN module".
    std::vector<std::string> left_out;
};

/// Reads the files of sentence-transformers that lie in the encoder's folder, or in the folder above it. Without them,
/// texts are compared by the cosine of [MEAN]. Throws InputError for a damaged file.
SentenceModel read_sentence_model(const std::filesystem::path& encoder, const ModelConfig& config);

/// The files that the modules after the encoder may have, relative to `root`. Each entry lists alternatives, of which
/// the first that exists is read. The list is empty if `root` has no modules.json.
std::vector<std::vector<std::string>> sentence_module_choices(const std::filesystem::path& root);
/// The files that are read for those choices.
std::vector<std::string> sentence_module_files(const std::filesystem::path& root);

/// The contents, by path, of the files that make an encoder in the same folder into this sentence-transformers model.
std::map<std::string, std::string> sentence_files(const SentenceModel& model, const ModelConfig& config);

/// Sets prompts in those files, by their names in sentence-transformers. A prompt named "default" becomes the default.
void set_sentence_prompts(std::map<std::string, std::string>& files, const std::map<std::string, std::string>& prompts);

inline constexpr const char* sentence_prompts_name = "config_sentence_transformers.json";

} // namespace eigenscope::spec
