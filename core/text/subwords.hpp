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

/// Maps tokens to ids. It can be searched with a string view, without a copy.
using Vocabulary = std::unordered_map<std::string, std::int32_t, TokenHash, std::equal_to<>>;
/// BPE merges, in order of priority.
using Merges = std::vector<std::pair<std::string, std::string>>;

/// Takes valid UTF-8, and is safe to use from many threads.
class SubwordModel {
public:
    virtual ~SubwordModel() = default;
    virtual std::string_view kind() const = 0;
    /// `word` is a word that the pre-tokeniser produced.
    virtual void append_ids(std::string_view word, Ids& ids) const = 0;
};

struct WordPieceOptions {
    std::int32_t unknown_id = 0;
    /// The prefix of every piece except a word's first.
    std::string continuation = "##";
    /// The maximum length of a word in characters. A longer word becomes the unknown token.
    std::size_t longest_word = 100;
};

/// WordPiece matches the longest known piece first.
std::unique_ptr<SubwordModel> make_wordpiece(const Vocabulary& vocabulary, const WordPieceOptions& options);

struct BpeOptions {
    /// Whether merging starts from bytes, which the vocabulary spells as GPT-2's does, rather than from characters.
    bool byte_level = true;
    /// Whether a word that is in the vocabulary is taken whole, whatever the merges would make of it.
    bool takes_whole_words = false;
    /// With `byte_fallback`, a character that the vocabulary lacks becomes byte tokens such as <0xE2>, if those exist.
    /// Otherwise it becomes the unknown token, or is dropped if there is none.
    bool byte_fallback = false;
    std::optional<std::int32_t> unknown_id;
    bool fuses_unknown = false;
};

/// Throws InputError if a merge is not in the vocabulary.
std::unique_ptr<SubwordModel> make_bpe(const Vocabulary& vocabulary, const Merges& merges, const BpeOptions& options);

/// The unigram model finds the most probable segmentation. `scores` holds the log probability of each id.
std::unique_ptr<SubwordModel> make_unigram(const Vocabulary& vocabulary, std::vector<double> scores,
                                           std::int32_t unknown_id);

} // namespace eigenscope::text
