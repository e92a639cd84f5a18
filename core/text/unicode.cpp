#include "core/text/unicode.hpp"

#include "core/base/strings.hpp"
#include "core/data/formats/encoding.hpp"
#include "core/text/late_characters.hpp"

#include <unicode/bytestream.h>
#include <unicode/casemap.h>
#include <unicode/uchar.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>

namespace eigenscope::text {

namespace {

const utf8proc_uint8_t* as_bytes(std::string_view text) {
    return reinterpret_cast<const utf8proc_uint8_t*>(text.data());
}

/// Returns the character's category in Unicode 8; see `is_late_character`.
utf8proc_category_t category_of(char32_t code) {
    if (code == 0x166D || code == 0x111C9) {
        return UTF8PROC_CATEGORY_PO;
    }
    if (code == 0x1734 || code == 0x1171E) {
        return UTF8PROC_CATEGORY_MN;
    }
    return is_late_character(code) ? UTF8PROC_CATEGORY_LO : utf8proc_category(static_cast<utf8proc_int32_t>(code));
}

/// The `tokenizers` library has the compatibility forms of Unicode 9.
bool is_after_unicode_9(char32_t code) {
    std::array<std::uint8_t, U_MAX_VERSION_LENGTH> age{};
    u_charAge(static_cast<UChar32>(code), age.data());
    return age[0] > 9;
}

/// Characters too new for `tokenizers` pass unchanged, and nothing composes or reorders across them.
std::string normal_form(std::string_view text, utf8proc_option_t form) {
    std::string result;
    const auto* start = text.begin();
    for_each_character(text, [&](char32_t code, std::string_view bytes) {
        if (bytes.size() > 1 &&
            (is_late_character(code) || ((form & UTF8PROC_COMPAT) != 0 && is_after_unicode_9(code)))) {
            result.append(data::unicode_mapped({start, bytes.begin()}, form)).append(bytes);
            start = bytes.end();
        }
    });
    return result + data::unicode_mapped({start, text.end()}, form);
}

} // namespace

Character first_wide_character(std::string_view text) {
    utf8proc_int32_t code = 0;
    const auto size = utf8proc_iterate(as_bytes(text), std::ssize(text), &code);
    return size > 0 ? Character{static_cast<char32_t>(code), static_cast<std::size_t>(size)}
                    : Character{replacement_character, 1};
}

Character last_character(std::string_view text) {
    auto start = text.size() - 1;
    while (start > 0 && (text[start] & 0xC0) == 0x80) {
        --start;
    }
    return {first_character(text.substr(start)).code, text.size() - start};
}

std::size_t first_grapheme_size(std::string_view text) {
    auto [previous, size] = first_character(text);
    for (utf8proc_int32_t state = 0; size < text.size();) {
        const auto next = first_character(text.substr(size));
        if (utf8proc_grapheme_break_stateful(static_cast<utf8proc_int32_t>(previous),
                                             static_cast<utf8proc_int32_t>(next.code), &state)) {
            break;
        }
        previous = next.code;
        size += next.size;
    }
    return size;
}

void append_character(std::string& text, char32_t code) {
    std::array<utf8proc_uint8_t, 4> bytes{};
    const auto size = utf8proc_encode_char(static_cast<utf8proc_int32_t>(code), bytes.data());
    text.append(reinterpret_cast<const char*>(bytes.data()), size);
}

bool is_ascii(std::string_view text) {
    return std::ranges::all_of(text, [](char byte) { return (byte & 0x80) == 0; });
}

bool is_space(char32_t code) {
    if (code < 0x80) {
        return code == ' ' || (code >= '\t' && code <= '\r');
    }
    const auto category = category_of(code);
    return code == 0x85 || (category >= UTF8PROC_CATEGORY_ZS && category <= UTF8PROC_CATEGORY_ZP);
}

bool is_punctuation(char32_t code) {
    if (code < 0x80) {
        return (code >= '!' && code <= '/') || (code >= ':' && code <= '@') || (code >= '[' && code <= '`') ||
               (code >= '{' && code <= '~');
    }
    const auto category = category_of(code);
    return category >= UTF8PROC_CATEGORY_PC && category <= UTF8PROC_CATEGORY_PO;
}

bool is_invisible(char32_t code) {
    if (code < 0x80) {
        return code < ' ' || code == 0x7F;
    }
    const auto category = category_of(code);
    return category == UTF8PROC_CATEGORY_CC || category == UTF8PROC_CATEGORY_CF || category == UTF8PROC_CATEGORY_CO;
}

bool is_word_character(char32_t code) {
    const auto category = utf8proc_category(static_cast<utf8proc_int32_t>(code));
    return (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_NL) || category == UTF8PROC_CATEGORY_PC;
}

bool is_numeral(char32_t code) {
    const auto category = utf8proc_category(static_cast<utf8proc_int32_t>(code));
    return category >= UTF8PROC_CATEGORY_ND && category <= UTF8PROC_CATEGORY_NO;
}

bool is_cjk_ideograph(char32_t code) {
    const auto within = [code](char32_t first, char32_t last) { return code >= first && code <= last; };
    return within(0x3400, 0x4DBF) || within(0x4E00, 0x9FFF) || within(0xF900, 0xFAFF) || within(0x20000, 0x2A6DF) ||
           within(0x2A700, 0x2B81F) || within(0x2B920, 0x2CEAF) || within(0x2F800, 0x2FA1F);
}

std::string lowered(std::string_view text) {
    if (is_ascii(text)) {
        return ascii_lower(text);
    }
    std::string result;
    for_each_character(text, [&](char32_t code, std::string_view) {
        append_character(result, utf8proc_tolower(static_cast<utf8proc_int32_t>(code)));
        // İ is the one letter whose lower case is two characters.
        if (code == U'İ') {
            append_character(result, U'\u0307');
        }
    });
    return result;
}

std::string python_lowered(std::string_view text) {
    std::string result;
    icu::StringByteSink sink(&result);
    UErrorCode status = U_ZERO_ERROR;
    icu::CaseMap::utf8ToLower("", 0, text, sink, nullptr, status);
    return result;
}

std::string in_normal_form(std::string_view text, NormalForm form) {
    const bool composes = form == NormalForm::nfc || form == NormalForm::nfkc;
    const bool is_compatible = form == NormalForm::nfkc || form == NormalForm::nfkd;
    const int options = (composes ? UTF8PROC_COMPOSE : UTF8PROC_DECOMPOSE) | (is_compatible ? UTF8PROC_COMPAT : 0);
    return is_ascii(text) ? std::string(text) : normal_form(text, static_cast<utf8proc_option_t>(options));
}

std::string without_accents(std::string_view text) {
    if (is_ascii(text)) {
        return std::string(text);
    }
    std::string result;
    for_each_character(normal_form(text, UTF8PROC_DECOMPOSE), [&](char32_t code, std::string_view bytes) {
        if (category_of(code) != UTF8PROC_CATEGORY_MN) {
            result += bytes;
        }
    });
    return result;
}

std::string_view without_leading_space(std::string_view text) {
    while (!text.empty() && is_space(first_character(text).code)) {
        text.remove_prefix(first_character(text).size);
    }
    return text;
}

std::string_view without_trailing_space(std::string_view text) {
    while (!text.empty() && is_space(last_character(text).code)) {
        text.remove_suffix(last_character(text).size);
    }
    return text;
}

} // namespace eigenscope::text
