#pragma once

#include "core/text/added_tokens.hpp"
#include "core/text/steps.hpp"
#include "core/text/vocabulary_files.hpp"

#include <filesystem>
#include <optional>

namespace eigenscope::text {

/// The complete tokeniser that a model folder describes.
struct Pipeline {
    Normalizer normalize;
    PreTokenizer split_words;
    std::unique_ptr<SubwordModel> model;
    Layout layout;
    AddedTokenFinder raw_tokens;
    AddedTokenFinder normalized_tokens;
    std::optional<std::int32_t> unknown_id;
    /// Whether sentence-transformers lower-cases the text before the tokeniser sees it.
    bool lowers_first = false;
    bool truncates_left = false;
    std::size_t vocabulary_size = 0;
    std::vector<std::string> files;
    std::vector<std::string> notes;
    /// Whether tokenizer_config.json overruled anything in tokenizer.json.
    bool is_overruled = false;
    /// The maximum length in tokens, if the files state one.
    std::optional<std::size_t> stated_length;
};

/// The vocabulary and settings that a pipeline was made from, after all files have been applied.
struct Recipe {
    /// The vocabulary, whose `description` holds the steps that the pipeline uses.
    StoredVocabulary stored;
    std::vector<AddedToken> added;
    /// The settings, in the form of tokenizer_config.json.
    nlohmann::json settings;
    std::string model_type;
};

/// Also fills `recipe`, unless it is null.
Pipeline load_pipeline(const std::filesystem::path& folder, bool follow_settings, Recipe* recipe = nullptr);

} // namespace eigenscope::text
