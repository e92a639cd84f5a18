#pragma once

#include "core/text/subwords.hpp"

#include <nlohmann/json_fwd.hpp>

#include <functional>

// The steps around the subword model, each made from its part of tokenizer.json. They take and give valid UTF-8, and
// are safe to use from many threads. A part that is not implemented throws an InputError that names it.
namespace eigenscope::text {

using Normalizer = std::function<std::string(std::string_view)>;
Normalizer make_normalizer(const nlohmann::json& description);

/// Receives a piece of text that is not empty, and whether it is the first piece of the text.
using TakePiece = std::function<void(std::string_view piece, bool is_first)>;
/// Cuts a piece into words.
using PreTokenizer = std::function<void(std::string_view piece, bool is_first, const TakePiece& take)>;
PreTokenizer make_pre_tokenizer(const nlohmann::json& description);
/// Whether the pre-tokeniser ends with ByteLevel, so that the vocabulary spells bytes.
bool is_byte_level(const nlohmann::json& pre_tokenizer);

/// One part of an encoded sequence: either special tokens or one of the texts.
struct LayoutPart {
    Ids special_ids;
    /// The index of the text, 0 or 1, or -1 for special tokens.
    int text = -1;
    std::uint8_t type = 0;
};

/// Where the special tokens go.
struct Layout {
    std::vector<LayoutPart> single = {{.text = 0}};
    std::vector<LayoutPart> pair = {{.text = 0}, {.text = 1, .type = 1}};
};

Layout make_layout(const nlohmann::json& post_processor);
/// Returns "[CLS] A [SEP] B [SEP]" or, if `doubled`, RoBERTa's "<s> A </s></s> B </s>", which has one token type.
Layout bert_layout(std::int32_t first_id, std::int32_t separator_id, bool doubled);

} // namespace eigenscope::text
