#include "core/text/subwords.hpp"
#include "core/text/unicode.hpp"

#include <algorithm>

namespace eigenscope::text {

namespace {

class WordPiece final : public SubwordModel {
public:
    WordPiece(const Vocabulary& vocabulary, const WordPieceOptions& options) : starts_(vocabulary), options_(options) {
        for (const auto& [token, id] : vocabulary) {
            if (token.starts_with("##")) {
                continuations_.emplace(token.substr(2), id);
            }
            longest_piece_ = std::max(longest_piece_, token.size());
        }
    }

    std::string_view kind() const override { return "WordPiece"; }

    std::string normalize(std::string_view text) const override {
        std::string clean;
        clean.reserve(text.size());
        for_each_character(text, [&](char32_t code, std::string_view bytes) {
            const bool layout = code == '\t' || code == '\n' || code == '\r';
            if (code == replacement_character || (is_invisible(code) && !layout)) {
                return;
            }
            if (is_space(code)) {
                clean += ' ';
            } else if (bytes.size() > 1 && options_.isolate_ideographs && is_cjk_ideograph(code)) {
                clean.append(" ").append(bytes).append(" ");
            } else {
                clean += bytes;
            }
        });
        if (options_.strip_accents) {
            clean = without_accents(clean);
        }
        return options_.lower_case ? lowered(clean) : clean;
    }

    void append_ids(std::string_view text, Ids& ids) const override {
        const auto* word_start = text.begin();
        std::size_t word_length = 0;
        for_each_character(text, [&](char32_t code, std::string_view bytes) {
            if (code != ' ' && !is_punctuation(code)) {
                ++word_length;
                return;
            }
            append_word({word_start, bytes.begin()}, std::exchange(word_length, 0), ids);
            if (code != ' ') {
                append_word(bytes, 1, ids);
            }
            word_start = bytes.end();
        });
        append_word({word_start, text.end()}, word_length, ids);
    }

private:
    /// A word with any part that has no piece becomes one unknown token, as does one that is too long.
    void append_word(std::string_view word, std::size_t character_count, Ids& ids) const {
        constexpr std::size_t max_word_characters = 100;
        const auto first_id = ids.size();
        for (const auto* pieces = &starts_; !word.empty(); pieces = &continuations_) {
            const auto size = character_count <= max_word_characters ? append_longest_piece(word, *pieces, ids) : 0;
            if (size == 0) {
                ids.resize(first_id);
                ids.push_back(options_.unknown_id);
                return;
            }
            word.remove_prefix(size);
        }
    }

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
    /// Without their "##".
    Vocabulary continuations_;
    WordPieceOptions options_;
    std::size_t longest_piece_ = 0;
};

} // namespace

std::unique_ptr<SubwordModel> make_wordpiece(const Vocabulary& vocabulary, const WordPieceOptions& options) {
    return std::make_unique<WordPiece>(vocabulary, options);
}

} // namespace eigenscope::text
