#include "core/data/encoding.hpp"

#include "core/base/error.hpp"
#include "core/base/strings.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <optional>

namespace eigenscope::data {

using namespace std::string_view_literals;

namespace {

const utf8proc_uint8_t* as_bytes(std::string_view text) {
    return reinterpret_cast<const utf8proc_uint8_t*>(text.data());
}

void append_utf8(std::string& text, char32_t code) {
    std::array<utf8proc_uint8_t, 4> bytes{};
    const auto size = utf8proc_encode_char(static_cast<utf8proc_int32_t>(code), bytes.data());
    text.append(reinterpret_cast<const char*>(bytes.data()), size);
}

/// The number of leading ASCII bytes, found eight at a time.
std::size_t ascii_prefix(std::string_view text) {
    std::size_t size = 0;
    for (std::uint64_t word = 0; size + sizeof word <= text.size(); size += sizeof word) {
        std::memcpy(&word, text.data() + size, sizeof word);
        if ((word & 0x8080808080808080) != 0) {
            break;
        }
    }
    while (size < text.size() && (text[size] & 0x80) == 0) {
        ++size;
    }
    return size;
}

/// The size of the first character, or 0 if it is not UTF-8.
std::size_t character_size(std::string_view text) {
    utf8proc_int32_t code = 0;
    return std::max<utf8proc_ssize_t>(utf8proc_iterate(as_bytes(text), std::ssize(text), &code), 0);
}

struct WideEncoding {
    std::size_t unit_size;
    bool big_endian;
};

std::optional<WideEncoding> wide_encoding_of(std::string_view bytes) {
    if (bytes.starts_with("\xFF\xFE\0\0"sv) || bytes.starts_with("\0\0\xFE\xFF"sv)) {
        return WideEncoding{.unit_size = 4, .big_endian = bytes[0] == '\0'};
    }
    if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) {
        return WideEncoding{.unit_size = 2, .big_endian = bytes[0] == '\xFE'};
    }
    // Without a BOM, Latin text in UTF-16 shows as a zero in every other byte.
    const auto sample = bytes.substr(0, 512);
    std::array<std::size_t, 2> zeros{};
    for (std::size_t index = 0; index < sample.size(); ++index) {
        zeros[index % 2] += sample[index] == '\0' ? 1 : 0;
    }
    if (std::max(zeros[0], zeros[1]) * 4 > sample.size() && std::min(zeros[0], zeros[1]) * 50 < sample.size()) {
        return WideEncoding{.unit_size = 2, .big_endian = zeros[0] > zeros[1]};
    }
    return std::nullopt;
}

std::string from_wide(std::string_view bytes, WideEncoding encoding) {
    std::string text;
    text.reserve(bytes.size() / encoding.unit_size);
    const auto fail = [&] {
        throw InputError("line {} is not valid UTF-{}; save the file as UTF-8", std::ranges::count(text, '\n') + 1,
                         8 * encoding.unit_size);
    };
    const auto take_unit = [&] {
        if (bytes.size() < encoding.unit_size) {
            fail();
        }
        char32_t unit = 0;
        for (std::size_t index = 0; index < encoding.unit_size; ++index) {
            const auto byte = bytes[encoding.big_endian ? index : encoding.unit_size - 1 - index];
            unit = (unit << 8) | static_cast<unsigned char>(byte);
        }
        bytes.remove_prefix(encoding.unit_size);
        return unit;
    };
    while (!bytes.empty()) {
        auto code = take_unit();
        if (code >= 0xD800 && code < 0xDC00) {
            const auto low = take_unit();
            code = low >= 0xDC00 && low < 0xE000 ? 0x10000 + ((code - 0xD800) << 10) + (low - 0xDC00) : code;
        }
        if (!utf8proc_codepoint_valid(static_cast<utf8proc_int32_t>(code))) {
            fail();
        }
        append_utf8(text, code);
    }
    return text;
}

/// Whether the text has bytes beyond ASCII, and none of them forms a UTF-8 character.
bool is_single_byte_encoding(std::string_view text) {
    bool any = false;
    for (text.remove_prefix(ascii_prefix(text)); !text.empty(); text.remove_prefix(1 + ascii_prefix(text.substr(1)))) {
        if (character_size(text) > 0) {
            return false;
        }
        any = true;
    }
    return any;
}

std::string from_windows_1252(std::string_view bytes) {
    // Bytes 0x80 to 0x9F, with "?" for the unassigned. The others are Latin-1, which Unicode starts with.
    constexpr std::u32string_view specials = U"€?‚ƒ„…†‡ˆ‰Š‹Œ?Ž??‘’“”•–—˜™š›œ?žŸ";
    // Western languages do not string this many accented letters together; other scripts do.
    constexpr int max_letter_run = 4;
    std::string text;
    text.reserve(bytes.size());
    int letter_run = 0;
    for (const unsigned char byte : bytes) {
        const bool special = byte >= 0x80 && byte < 0xA0;
        letter_run = byte >= 0xC0 ? letter_run + 1 : 0;
        if ((special && specials[byte - 0x80] == U'?') || letter_run > max_letter_run) {
            throw InputError("line {} is in neither UTF-8 nor Windows-1252; save the file as UTF-8",
                             std::ranges::count(text, '\n') + 1);
        }
        append_utf8(text, special ? specials[byte - 0x80] : byte);
    }
    return text;
}

/// Only a file that uses CR or CRLF throughout is changed. In any other, a CR inside a cell is the text's own.
void unify_line_ends(std::string& text) {
    if (text.find('\n') == std::string::npos) {
        std::ranges::replace(text, '\r', '\n');
        return;
    }
    for (auto end = text.find('\n'); end != std::string::npos; end = text.find('\n', end + 1)) {
        if (end == 0 || text[end - 1] != '\r') {
            return;
        }
    }
    std::size_t kept = 0;
    for (const char byte : text) {
        text[byte == '\n' ? kept - 1 : kept++] = byte;
    }
    text.resize(kept);
}

} // namespace

std::string decode_text(std::string bytes, std::vector<std::string>& notes) {
    if (const auto wide = wide_encoding_of(bytes)) {
        bytes = from_wide(bytes, *wide);
    }
    if (const auto zero = bytes.find('\0'); zero != std::string::npos) {
        throw InputError("line {} holds a zero byte, so this is not text. Eigenscope reads CSV, TSV, JSON, JSON Lines "
                         "and Parquet",
                         std::count(bytes.begin(), bytes.begin() + zero, '\n') + 1);
    }
    if (is_single_byte_encoding(bytes)) {
        bytes = from_windows_1252(bytes);
        notes.emplace_back("The text is not UTF-8 and was read as Windows-1252.");
    }
    while (bytes.starts_with("\uFEFF")) {
        bytes.erase(0, 3);
    }
    // DOS's end-of-file mark.
    if (bytes.ends_with('\x1A')) {
        bytes.pop_back();
    }
    unify_line_ends(bytes);
    return bytes;
}

bool is_utf8(std::string_view text) {
    for (text.remove_prefix(ascii_prefix(text)); !text.empty(); text.remove_prefix(ascii_prefix(text))) {
        const auto size = character_size(text);
        if (size == 0) {
            return false;
        }
        text.remove_prefix(size);
    }
    return true;
}

std::string repaired_utf8(std::string_view text) {
    std::string result;
    while (!text.empty()) {
        const auto size = std::max(ascii_prefix(text), character_size(text));
        result += size > 0 ? text.substr(0, size) : "\uFFFD";
        text.remove_prefix(std::max<std::size_t>(size, 1));
    }
    return result;
}

std::string excerpt(std::string_view text) {
    constexpr std::size_t max_bytes = 40;
    auto size = std::min({text.size(), text.find('\n'), max_bytes});
    while (size > 0 && size < text.size() && (text[size] & 0xC0) == 0x80) {
        --size;
    }
    return fmt::format("'{}{}'", repaired_utf8(text.substr(0, size)), size < text.size() ? "…" : "");
}

std::string folded(std::string_view text) {
    auto lower = ascii_lower(text);
    if (ascii_prefix(lower) < lower.size()) {
        const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> mapped(utf8proc_NFKC_Casefold(as_bytes(lower)),
                                                                             std::free);
        if (mapped) {
            lower = reinterpret_cast<const char*>(mapped.get());
        }
    }
    std::ranges::replace_if(lower, [](char byte) { return byte >= '\t' && byte <= '\r'; }, ' ');
    const auto repeats = std::ranges::unique(lower, [](char left, char right) { return left == ' ' && right == ' '; });
    lower.erase(repeats.begin(), repeats.end());
    return std::string(trimmed(lower));
}

std::string_view stripped(std::string_view text) {
    for (auto size = std::string_view::npos; size != text.size();) {
        size = text.size();
        text = trimmed(text);
        for (const auto space : {"\u00A0"sv, "\u202F"sv, "\u200B"sv, "\u3000"sv, "\uFEFF"sv}) {
            text.remove_prefix(text.starts_with(space) ? space.size() : 0);
            text.remove_suffix(text.ends_with(space) ? space.size() : 0);
        }
    }
    return text;
}

} // namespace eigenscope::data
