#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace eigenscope::spec {

/// What a checkpoint's config.json says, under one set of names for all families. The defaults are BERT-base's.
struct ModelConfig {
    /// config.json's `model_type`.
    std::string family = "bert";
    int hidden_size = 768;
    /// Blocks from the embeddings to the state that the head reads. Layer 0 is the embeddings' output.
    int layers = 12;
    int vocabulary_size = 30522;
    /// The longest row that the model takes, special tokens included.
    int max_tokens = 512;
    /// The names of the outputs of the checkpoint's own sequence-classification head; empty if it has none.
    std::vector<std::string> head_labels;
};

/// Reads <folder>/config.json. Throws InputError for a missing file or a family that is not supported.
ModelConfig read_model_config(const std::filesystem::path& folder);

} // namespace eigenscope::spec
