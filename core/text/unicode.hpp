#pragma once

#include <string>
#include <string_view>

// Classifies characters as the `tokenizers` library does.
namespace eigenscope::text {

constexpr char32_t replacement_character = 0xFFFD;

struct Character {
    char32_t code;
    /// The size in bytes.
    std::size_t size;
};

Character first_wide_character(std::string_view text);

/// `text` must not be empty. A byte that is not UTF-8 reads as U+FFFD.
inline Character first_character(std::string_view text) {
    const auto lead = static_cast<unsigned char>(text.front());
    return lead < 0x80 ? Character{lead, 1} : first_wide_character(text);
}

/// `text` must not be empty.
Character last_character(std::string_view text);

/// Returns the size in bytes. `text` must not be empty.
std::size_t first_grapheme_size(std::string_view text);

template <typename Visit>
void for_each_character(std::string_view text, Visit visit) {
    while (!text.empty()) {
        const auto [code, size] = first_character(text);
        visit(code, text.substr(0, size));
        text.remove_prefix(size);
    }
}

void append_character(std::string& text, char32_t code);

bool is_ascii(std::string_view text);
bool is_space(char32_t code);
/// Every ASCII symbol counts as punctuation.
bool is_punctuation(char32_t code);
/// Whether the character is a control, format or private-use character.
bool is_invisible(char32_t code);
/// Whether `\w` matches the character.
bool is_word_character(char32_t code);
bool is_numeral(char32_t code);
bool is_cjk_ideograph(char32_t code);

std::string lowered(std::string_view text);
/// Lower-cases like Python's `str.lower`, which unlike `tokenizers` gives a word's last sigma its final form.
std::string python_lowered(std::string_view text);
enum class NormalForm { nfc, nfd, nfkc, nfkd };
std::string in_normal_form(std::string_view text, NormalForm form);
/// Decomposes the text to NFD, and removes the non-spacing marks.
std::string without_accents(std::string_view text);
std::string_view without_leading_space(std::string_view text);
std::string_view without_trailing_space(std::string_view text);

} // namespace eigenscope::text
