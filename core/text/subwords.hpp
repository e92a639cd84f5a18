#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

// The three ways to cut text into subwords.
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
    virtual std::string normalize(std::string_view text) const = 0;
    /// `text` is normalised, and holds no added token.
    virtual void append_ids(std::string_view text, Ids& ids) const = 0;
};

struct WordPieceOptions {
    bool lower_case = true;
    bool strip_accents = true;
    bool isolate_ideographs = true;
    std::int32_t unknown_id = 0;
};

/// BERT, ELECTRA and DistilBERT: the longest known piece first.
std::unique_ptr<SubwordModel> make_wordpiece(const Vocabulary& vocabulary, const WordPieceOptions& options);

/// RoBERTa, BART and DeBERTa v1: GPT-2's merges over bytes. Throws InputError if a merge is not in the vocabulary.
std::unique_ptr<SubwordModel> make_byte_bpe(const Vocabulary& vocabulary, const Merges& merges, bool add_prefix_space);

struct UnigramOptions {
    bool lower_case = false;
    bool isolate_punctuation = false;
    std::int32_t unknown_id = 0;
};

/// DeBERTa v2 and v3: SentencePiece's most probable segmentation. `scores` are log probabilities by id.
std::unique_ptr<SubwordModel> make_unigram(const Vocabulary& vocabulary, std::vector<double> scores,
                                           const UnigramOptions& options);

} // namespace eigenscope::text
