#include "core/text/character_map.hpp"

#include "core/base/error.hpp"
#include "core/data/formats/encoding.hpp"
#include "core/text/unicode.hpp"

#include <openssl/evp.h>

#include <cstring>

namespace eigenscope::text {
namespace {

// A trie unit's low byte is the byte that leads to it. A leaf has the top bit set, and its value in the other bits.
constexpr std::uint32_t leaf_bit = 1U << 31;
constexpr std::uint32_t has_leaf_bit = 1U << 8;
constexpr std::uint32_t wide_offset_bit = 1U << 9;

std::uint32_t offset_to_children(std::uint32_t unit) {
    return (unit >> 10) << ((unit & wide_offset_bit) != 0 ? 8 : 0);
}

} // namespace

CharacterMap::CharacterMap(std::string_view base64) {
    std::string bytes(base64.size(), '\0');
    const int size = EVP_DecodeBlock(reinterpret_cast<unsigned char*>(bytes.data()),
                                     reinterpret_cast<const unsigned char*>(base64.data()), std::ssize(base64));
    // The trie's size in bytes comes first.
    std::uint32_t trie_size = 0;
    constexpr std::int64_t unit_size = sizeof(std::uint32_t);
    if (size >= unit_size) {
        std::memcpy(&trie_size, bytes.data(), unit_size);
    }
    if (trie_size < unit_size || trie_size > size - unit_size) {
        throw InputError("its precompiled_charsmap is damaged; download tokenizer.json again");
    }
    units_.resize(trie_size / unit_size);
    std::memcpy(units_.data(), bytes.data() + unit_size, units_.size() * unit_size);
    replacements_ = bytes.substr(unit_size + trie_size, size - unit_size - trie_size);
}

std::optional<std::string_view> CharacterMap::replacement_of(std::string_view text) const {
    auto place = offset_to_children(units_.front());
    for (const unsigned char byte : text) {
        place ^= byte;
        if (byte == 0 || place >= units_.size() || (units_[place] & (leaf_bit | 0xFF)) != byte) {
            break;
        }
        const auto unit = units_[place];
        place ^= offset_to_children(unit);
        if ((unit & has_leaf_bit) != 0 && place < units_.size() && (units_[place] & ~leaf_bit) < replacements_.size()) {
            return replacements_.c_str() + (units_[place] & ~leaf_bit);
        }
    }
    return std::nullopt;
}

std::string CharacterMap::operator()(std::string_view text) const {
    constexpr std::size_t longest_whole = 5;
    std::string result;
    result.reserve(text.size());
    while (!text.empty()) {
        const auto grapheme = text.substr(0, first_grapheme_size(text));
        if (const auto whole = grapheme.size() <= longest_whole ? replacement_of(grapheme) : std::nullopt) {
            result += *whole;
        } else {
            for_each_character(
                grapheme, [&](char32_t, std::string_view bytes) { result += replacement_of(bytes).value_or(bytes); });
        }
        text.remove_prefix(grapheme.size());
    }
    // Later steps rely on valid UTF-8, which a damaged map might not give.
    if (!data::is_utf8(result)) {
        throw InputError("the tokeniser's precompiled_charsmap is damaged; download tokenizer.json again");
    }
    return result;
}

} // namespace eigenscope::text
