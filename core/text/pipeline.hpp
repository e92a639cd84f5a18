#pragma once

#include "core/text/added_tokens.hpp"
#include "core/text/steps.hpp"
#include "core/text/vocabulary_files.hpp"

#include <filesystem>
#include <optional>

namespace eigenscope::text {

/// All that a model folder says about its tokeniser.
struct Pipeline {
    Normalizer normalize;
    PreTokenizer split_words;
    std::unique_ptr<SubwordModel> model;
    Layout layout;
    AddedTokenFinder raw_tokens;
    AddedTokenFinder normalized_tokens;
    std::optional<std::int32_t> unknown_id;
    /// sentence-transformers' own lower-casing, before the tokeniser sees the text.
    bool lowers_first = false;
    bool truncates_left = false;
    std::size_t vocabulary_size = 0;
    std::vector<std::string> files;
    std::vector<std::string> notes;
    /// Whether tokenizer_config.json overruled anything in tokenizer.json.
    bool is_overruled = false;
    /// The most tokens that the files allow a row.
    std::optional<std::size_t> stated_length;
};

/// What a pipeline was made from, once every file has had its say.
struct Recipe {
    /// Its description has the steps that were taken.
    StoredVocabulary stored;
    std::vector<AddedToken> added;
    /// As in tokenizer_config.json.
    nlohmann::json settings;
    std::string model_type;
};

/// Fills the `recipe` if there is one.
Pipeline load_pipeline(const std::filesystem::path& folder, bool follow_settings, Recipe* recipe = nullptr);

} // namespace eigenscope::text
