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
    /// RoBERTa's pairs, "<s> A </s></s> B </s>" all of type 0, in place of "[CLS] A [SEP] B [SEP]" with B of type 1.
    bool doubled_separator = false;
    bool truncates_left = false;
    std::size_t vocabulary_size = 0;
    std::vector<std::string> files;
    std::vector<std::string> notes;
};

Pipeline load_pipeline(const std::filesystem::path& folder);

} // namespace eigenscope::text
