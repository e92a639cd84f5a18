#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

// The three ways to cut a word into subwords.
namespace eigenscope::text {

using Ids = std::vector<std::int32_t>;

struct TokenHash : std::hash<std::string_view> {
    using is_transparent = void;
};

/// Can be searched with a view, without a copy.
using Vocabulary = std::unordered_map<std::string, std::int32_t, TokenHash, std::equal_to<>>;
/// In order of priority.
using Merges = std::vector<std::pair<std::string, std::string>>;

/// Takes valid UTF-8, and is safe to use from many threads.
class SubwordModel {
public:
    virtual ~SubwordModel() = default;
    virtual std::string_view kind() const = 0;
    /// `word` is one of the pre-tokeniser's.
    virtual void append_ids(std::string_view word, Ids& ids) const = 0;
};

struct WordPieceOptions {
    std::int32_t unknown_id = 0;
    /// Starts every piece but a word's first.
    std::string continuation = "##";
    /// In characters; a longer one is unknown.
    std::size_t longest_word = 100;
};

/// The longest known piece first.
std::unique_ptr<SubwordModel> make_wordpiece(const Vocabulary& vocabulary, const WordPieceOptions& options);

struct BpeOptions {
    /// Whether merging starts from bytes, which the vocabulary spells as GPT-2's does, rather than from characters.
    bool byte_level = true;
    /// Whether a word that is in the vocabulary is taken whole, whatever the merges would make of it.
    bool takes_whole_words = false;
    /// What the vocabulary lacks becomes tokens such as <0xE2> where it has those, or else the unknown token, or
    /// nothing.
    bool byte_fallback = false;
    std::optional<std::int32_t> unknown_id;
    bool fuses_unknown = false;
};

/// Throws InputError if a merge is not in the vocabulary.
std::unique_ptr<SubwordModel> make_bpe(const Vocabulary& vocabulary, const Merges& merges, const BpeOptions& options);

/// SentencePiece's most probable segmentation. `scores` are log probabilities by id.
std::unique_ptr<SubwordModel> make_unigram(const Vocabulary& vocabulary, std::vector<double> scores,
                                           std::int32_t unknown_id);

} // namespace eigenscope::text
