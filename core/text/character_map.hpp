#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace eigenscope::text {

/// SentencePiece's precompiled normalisation, applied as the `tokenizers` library does. A short grapheme is replaced
/// whole if any prefix of it has a rule. Otherwise each character is replaced separately.
class CharacterMap {
public:
    /// Throws InputError for a damaged map.
    explicit CharacterMap(std::string_view base64);

    std::string operator()(std::string_view text) const;

private:
    /// Returns the replacement of the shortest rule that `text` starts with.
    std::optional<std::string_view> replacement_of(std::string_view text) const;

    /// A double-array trie of the rules, whose leaves point into `replacements_`.
    std::vector<std::uint32_t> units_;
    /// The replacement strings, each terminated by a zero byte.
    std::string replacements_;
};

} // namespace eigenscope::text
