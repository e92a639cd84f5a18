#pragma once

#include "core/text/added_tokens.hpp"

#include <filesystem>
#include <optional>

namespace eigenscope::text {

/// All that a model folder says about its tokeniser.
struct Pipeline {
    std::unique_ptr<SubwordModel> model;
    AddedTokenFinder raw_tokens;
    AddedTokenFinder normalized_tokens;
    std::int32_t first_id = 0;
    std::int32_t separator_id = 0;
    std::optional<std::int32_t> unknown_id;
    /// RoBERTa's pairs, "<s> A </s></s> B </s>", in place of "[CLS] A [SEP] B [SEP]".
    bool doubled_separator = false;
    /// B's token type: 0 in RoBERTa's pairs, and for any model that has no other.
    std::uint8_t second_type = 1;
    /// sentence-transformers' own lower-casing, before the tokeniser sees the text.
    bool lowers_first = false;
    bool truncates_left = false;
    std::size_t vocabulary_size = 0;
    std::vector<std::string> files;
    std::vector<std::string> notes;
};

Pipeline load_pipeline(const std::filesystem::path& folder, bool first_edition);

} // namespace eigenscope::text
