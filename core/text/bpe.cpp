#include "core/base/error.hpp"
#include "core/text/subwords.hpp"
#include "core/text/unicode.hpp"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <array>
#include <atomic>
#include <optional>
#include <queue>

namespace eigenscope::text {

namespace {

/// Cuts text into GPT-2's words: contractions, and runs of letters, digits or symbols with the space before them.
class WordSplitter {
public:
    WordSplitter() {
        // PCRE2's own \s also matches U+180E, which is no longer a space.
        constexpr std::string_view pattern = R"('(?:[stmd]|re|ve|ll)| ?\p{L}+| ?\p{N}+| ?[^\p{WSpace}\p{L}\p{N}]+|)"
                                             R"(\p{WSpace}+(?!\P{WSpace})|\p{WSpace}+)";
        int error = 0;
        PCRE2_SIZE error_offset = 0;
        code_.reset(pcre2_compile(reinterpret_cast<PCRE2_SPTR>(pattern.data()), pattern.size(),
                                  PCRE2_UTF | PCRE2_UCP | PCRE2_ANCHORED, &error, &error_offset, nullptr));
        if (!code_) {
            throw std::runtime_error(fmt::format("PCRE2 rejects the word pattern with error {}", error));
        }
        // Where there is no JIT, matching falls back to the interpreter.
        pcre2_jit_compile(code_.get(), PCRE2_JIT_COMPLETE);
    }

    template <typename Visit>
    void for_each_word(std::string_view text, Visit visit) const {
        const std::unique_ptr<pcre2_match_data, decltype(&pcre2_match_data_free)> match(
            pcre2_match_data_create(1, nullptr), pcre2_match_data_free);
        while (!text.empty()) {
            const int status = pcre2_match(code_.get(), reinterpret_cast<PCRE2_SPTR>(text.data()), text.size(), 0,
                                           PCRE2_NO_UTF_CHECK, match.get(), nullptr);
            if (status < 0) {
                throw std::runtime_error(fmt::format("PCRE2 cannot split a text into words: error {}", status));
            }
            const auto size = pcre2_get_ovector_pointer(match.get())[1];
            visit(text.substr(0, size));
            text.remove_prefix(size);
        }
    }

private:
    std::unique_ptr<pcre2_code, decltype(&pcre2_code_free)> code_{nullptr, pcre2_code_free};
};

/// Vocabularies spell each byte as a printable character: itself where it is one, else the next free one from U+0100.
std::unordered_map<char32_t, char> byte_by_spelling() {
    std::unordered_map<char32_t, char> bytes;
    char32_t next_free = 0x100;
    for (char32_t byte = 0; byte < 0x100; ++byte) {
        const bool printable = (byte > ' ' && byte < 0x7F) || (byte > 0xA0 && byte != 0xAD);
        bytes[printable ? byte : next_free++] = static_cast<char>(byte);
    }
    return bytes;
}

class ByteBpe final : public SubwordModel {
public:
    ByteBpe(const Vocabulary& vocabulary, const Merges& merges, bool add_prefix_space)
        : add_prefix_space_(add_prefix_space) {
        index_by_bytes(vocabulary);
        const auto id_of = [&](const std::string& token) {
            const auto found = vocabulary.find(token);
            if (found == vocabulary.end()) {
                throw InputError("its merges use '{}', which its vocabulary lacks; the two do not belong together",
                                 token);
            }
            return found->second;
        };
        merges_.reserve(merges.size());
        for (std::int32_t rank = 0; const auto& [left, right] : merges) {
            merges_[pair_key(id_of(left), id_of(right))] = {.rank = rank++, .id = id_of(left + right)};
        }
    }

    std::string_view kind() const override { return "byte-level BPE"; }
    std::string normalize(std::string_view text) const override { return std::string(text); }

    void append_ids(std::string_view text, Ids& ids) const override {
        std::string prefixed;
        if (add_prefix_space_ && !text.starts_with(' ')) {
            prefixed = " " + std::string(text);
            text = prefixed;
        }
        splitter_.for_each_word(text, [&](std::string_view word) { append_word(word, ids); });
    }

private:
    static constexpr std::int32_t none = -1;

    struct Merge {
        std::int32_t rank;
        std::int32_t id;
    };

    /// A link in a word's list of symbols.
    struct Symbol {
        std::int32_t id;
        std::int32_t previous;
        std::int32_t next;
    };

    struct Token {
        std::int32_t id = none;
        /// Set once the merges were seen to turn these bytes into this token, which they need not do.
        mutable std::atomic<bool> reached = false;
    };

    static std::uint64_t pair_key(std::int32_t left, std::int32_t right) {
        return (static_cast<std::uint64_t>(left) << 32) | static_cast<std::uint32_t>(right);
    }

    void index_by_bytes(const Vocabulary& vocabulary) {
        const auto bytes_of = byte_by_spelling();
        byte_ids_.fill(none);
        tokens_.reserve(vocabulary.size());
        for (const auto& [spelling, id] : vocabulary) {
            std::string bytes;
            bool spelt_in_bytes = true;
            for_each_character(spelling, [&](char32_t code, std::string_view) {
                const auto found = bytes_of.find(code);
                spelt_in_bytes = spelt_in_bytes && found != bytes_of.end();
                bytes += spelt_in_bytes ? found->second : '\0';
            });
            if (spelt_in_bytes) {
                tokens_[bytes].id = id;
            }
            if (spelt_in_bytes && bytes.size() == 1) {
                byte_ids_[static_cast<unsigned char>(bytes[0])] = id;
            }
        }
    }

    void append_word(std::string_view word, Ids& ids) const {
        const auto whole = tokens_.find(word);
        if (whole != tokens_.end() && whole->second.reached.load(std::memory_order_relaxed)) {
            ids.push_back(whole->second.id);
            return;
        }
        const auto first_id = ids.size();
        for (const auto& symbol : merged_symbols(word)) {
            if (symbol.id != none) {
                ids.push_back(symbol.id);
            }
        }
        if (whole != tokens_.end() && ids.size() == first_id + 1 && ids.back() == whole->second.id) {
            whole->second.reached.store(true, std::memory_order_relaxed);
        }
    }

    std::optional<Merge> merge_at(const std::vector<Symbol>& symbols, std::int32_t left) const {
        if (left == none || symbols[left].id == none || symbols[left].next == std::ssize(symbols)) {
            return std::nullopt;
        }
        const auto found = merges_.find(pair_key(symbols[left].id, symbols[symbols[left].next].id));
        return found != merges_.end() ? std::optional(found->second) : std::nullopt;
    }

    /// Symbols that were merged into their left neighbour have the id `none`. The queue keeps long words O(n log n).
    std::vector<Symbol> merged_symbols(std::string_view word) const {
        std::vector<Symbol> symbols;
        symbols.reserve(word.size());
        for (const char byte : word) {
            if (const auto id = byte_ids_[static_cast<unsigned char>(byte)]; id != none) {
                const auto position = static_cast<std::int32_t>(symbols.size());
                symbols.push_back({.id = id, .previous = position - 1, .next = position + 1});
            }
        }

        using RankAndPosition = std::pair<std::int32_t, std::int32_t>;
        std::priority_queue<RankAndPosition, std::vector<RankAndPosition>, std::greater<>> queue;
        const auto offer = [&](std::int32_t left) {
            if (const auto merge = merge_at(symbols, left)) {
                queue.emplace(merge->rank, left);
            }
        };
        for (std::int32_t left = 0; left < std::ssize(symbols); ++left) {
            offer(left);
        }
        while (!queue.empty()) {
            const auto [rank, left] = queue.top();
            queue.pop();
            const auto merge = merge_at(symbols, left);
            if (!merge || merge->rank != rank) {
                continue; // An earlier merge took one of the two.
            }
            auto& right = symbols[symbols[left].next];
            right.id = none;
            symbols[left].id = merge->id;
            symbols[left].next = right.next;
            if (right.next < std::ssize(symbols)) {
                symbols[right.next].previous = left;
            }
            offer(symbols[left].previous);
            offer(left);
        }
        return symbols;
    }

    bool add_prefix_space_;
    WordSplitter splitter_;
    std::array<std::int32_t, 256> byte_ids_{};
    /// By their bytes, not their spelling.
    std::unordered_map<std::string, Token, TokenHash, std::equal_to<>> tokens_;
    std::unordered_map<std::uint64_t, Merge> merges_;
};

} // namespace

std::unique_ptr<SubwordModel> make_byte_bpe(const Vocabulary& vocabulary, const Merges& merges, bool add_prefix_space) {
    return std::make_unique<ByteBpe>(vocabulary, merges, add_prefix_space);
}

} // namespace eigenscope::text
