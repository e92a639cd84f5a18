#include "core/base/error.hpp"
#include "core/text/subwords.hpp"
#include "core/text/unicode.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <optional>
#include <queue>

namespace eigenscope::text {

namespace {

/// Byte-level vocabularies spell a printable byte as itself, and any other as the next free character from U+0100.
std::unordered_map<char32_t, char> byte_by_spelling() {
    std::unordered_map<char32_t, char> bytes;
    char32_t next_free = 0x100;
    for (char32_t byte = 0; byte < 0x100; ++byte) {
        const bool printable = (byte > ' ' && byte < 0x7F) || (byte > 0xA0 && byte != 0xAD);
        bytes[printable ? byte : next_free++] = static_cast<char>(byte);
    }
    return bytes;
}

class Bpe final : public SubwordModel {
public:
    Bpe(const Vocabulary& vocabulary, const Merges& merges, const BpeOptions& options) : options_(options) {
        byte_ids_.fill(none);
        tokens_.reserve(vocabulary.size());
        options.byte_level ? index_by_bytes(vocabulary) : index_by_characters(vocabulary);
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

    std::string_view kind() const override { return options_.byte_level ? "byte-level BPE" : "BPE"; }

    void append_ids(std::string_view word, Ids& ids) const override {
        const auto whole = tokens_.find(word);
        if (whole != tokens_.end() &&
            (options_.takes_whole_words || whole->second.reached.load(std::memory_order_relaxed))) {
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
        /// Set once the merges have been seen to turn these bytes into this token, which is not true of every token.
        mutable std::atomic<bool> reached = false;
    };

    static std::uint64_t pair_key(std::int32_t left, std::int32_t right) {
        return (static_cast<std::uint64_t>(left) << 32) | static_cast<std::uint32_t>(right);
    }

    void index_by_bytes(const Vocabulary& vocabulary) {
        const auto bytes_of = byte_by_spelling();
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

    void index_by_characters(const Vocabulary& vocabulary) {
        for (const auto& [token, id] : vocabulary) {
            tokens_[token].id = id;
        }
        for (std::size_t byte = 0; options_.byte_fallback && byte < byte_ids_.size(); ++byte) {
            const auto found = vocabulary.find(fmt::format("<0x{:02X}>", byte));
            byte_ids_[byte] = found != vocabulary.end() ? found->second : none;
        }
    }

    /// Returns the word's symbols before any merge.
    std::vector<Symbol> symbols_of(std::string_view word) const {
        std::vector<Symbol> symbols;
        symbols.reserve(word.size());
        const auto append = [&](std::int32_t id) {
            const auto position = static_cast<std::int32_t>(symbols.size());
            symbols.push_back({.id = id, .previous = position - 1, .next = position + 1});
        };
        const auto id_of_byte = [&](unsigned char byte) { return byte_ids_[byte]; };
        for (bool after_unknown = false; !word.empty();) {
            const auto unit = word.substr(0, options_.byte_level ? 1 : first_character(word).size);
            const auto whole = options_.byte_level ? tokens_.end() : tokens_.find(unit);
            const bool is_unknown = whole == tokens_.end() && std::ranges::count(unit, none, id_of_byte) > 0;
            if (whole != tokens_.end()) {
                append(whole->second.id);
            } else if (!is_unknown) {
                std::ranges::for_each(unit, append, id_of_byte);
            } else if (options_.unknown_id && !(after_unknown && options_.fuses_unknown)) {
                append(*options_.unknown_id);
            }
            after_unknown = is_unknown;
            word.remove_prefix(unit.size());
        }
        return symbols;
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
        auto symbols = symbols_of(word);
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

    BpeOptions options_;
    std::array<std::int32_t, 256> byte_ids_{};
    /// The tokens, keyed by their bytes rather than by their spelling in the vocabulary.
    std::unordered_map<std::string, Token, TokenHash, std::equal_to<>> tokens_;
    std::unordered_map<std::uint64_t, Merge> merges_;
};

} // namespace

std::unique_ptr<SubwordModel> make_bpe(const Vocabulary& vocabulary, const Merges& merges, const BpeOptions& options) {
    return std::make_unique<Bpe>(vocabulary, merges, options);
}

} // namespace eigenscope::text
