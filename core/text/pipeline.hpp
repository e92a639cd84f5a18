#pragma once

#include "core/text/added_tokens.hpp"
#include "core/text/steps.hpp"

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
};

Pipeline load_pipeline(const std::filesystem::path& folder);

} // namespace eigenscope::text
