#include "core/text/subwords.hpp"
#include "core/text/unicode.hpp"

#include <algorithm>

namespace eigenscope::text {

namespace {

class WordPiece final : public SubwordModel {
public:
    WordPiece(const Vocabulary& vocabulary, const WordPieceOptions& options) : starts_(vocabulary), options_(options) {
        for (const auto& [token, id] : vocabulary) {
            if (token.starts_with(options.continuation)) {
                continuations_.emplace(token.substr(options.continuation.size()), id);
            }
            longest_piece_ = std::max(longest_piece_, token.size());
        }
    }

    std::string_view kind() const override { return "WordPiece"; }

    /// A word with any part that has no piece becomes one unknown token, as does one that is too long.
    void append_ids(std::string_view word, Ids& ids) const override {
        std::size_t length = 0;
        for_each_character(word, [&](char32_t, std::string_view) { ++length; });
        const auto first_id = ids.size();
        for (const auto* pieces = &starts_; !word.empty(); pieces = &continuations_) {
            const auto size = length <= options_.longest_word ? append_longest_piece(word, *pieces, ids) : 0;
            if (size == 0) {
                ids.resize(first_id);
                ids.push_back(options_.unknown_id);
                return;
            }
            word.remove_prefix(size);
        }
    }

private:
    /// Returns the piece's size in bytes, or 0 if there is none.
    std::size_t append_longest_piece(std::string_view word, const Vocabulary& pieces, Ids& ids) const {
        for (auto size = std::min(word.size(), longest_piece_); size > 0; --size) {
            if (const auto found = pieces.find(word.substr(0, size)); found != pieces.end()) {
                ids.push_back(found->second);
                return size;
            }
        }
        return 0;
    }

    Vocabulary starts_;
    /// The pieces that continue a word, without their prefix.
    Vocabulary continuations_;
    WordPieceOptions options_;
    std::size_t longest_piece_ = 0;
};

} // namespace

std::unique_ptr<SubwordModel> make_wordpiece(const Vocabulary& vocabulary, const WordPieceOptions& options) {
    return std::make_unique<WordPiece>(vocabulary, options);
}

} // namespace eigenscope::text
