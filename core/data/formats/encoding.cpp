#include "core/data/formats/encoding.hpp"

#include "core/base/strings.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

namespace eigenscope::data {

using namespace std::string_view_literals;

namespace {

const utf8proc_uint8_t* as_bytes(std::string_view text) {
    return reinterpret_cast<const utf8proc_uint8_t*>(text.data());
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

} // namespace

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

std::string quoted_text(std::string_view text) {
    return nlohmann::json(repaired_utf8(text)).dump();
}

std::string unicode_mapped(std::string_view text, int utf8proc_options) {
    const auto options = static_cast<utf8proc_option_t>(utf8proc_options);
    std::vector<utf8proc_int32_t> codes;
    // The longest decomposition has 18 characters.
    std::array<utf8proc_int32_t, 32> parts{};
    for (auto rest = text; !rest.empty();) {
        utf8proc_int32_t code = 0;
        int boundary = 0;
        const auto size = utf8proc_iterate(as_bytes(rest), std::ssize(rest), &code);
        const auto count =
            size < 0 ? size : utf8proc_decompose_char(code, parts.data(), parts.size(), options, &boundary);
        if (count < 0) {
            return std::string(text);
        }
        codes.insert(codes.end(), parts.begin(), parts.begin() + count);
        rest.remove_prefix(size);
    }
    const auto combining_class = [](utf8proc_int32_t code) { return utf8proc_get_property(code)->combining_class; };
    for (auto end = codes.begin(); end != codes.end();) {
        const auto start = std::ranges::find_if(end, codes.end(), combining_class);
        end = std::ranges::find_if_not(start, codes.end(), combining_class);
        if (end - start > 1) {
            std::ranges::stable_sort(start, end, {}, combining_class);
        }
    }
    // utf8proc encodes in place, and needs room for a terminating zero.
    codes.push_back(0);
    const auto size = utf8proc_reencode(codes.data(), std::ssize(codes) - 1, options);
    return size < 0 ? std::string(text) : std::string(reinterpret_cast<const char*>(codes.data()), size);
}

std::string folded(std::string_view text) {
    auto lower = ascii_lower(text);
    if (ascii_prefix(lower) < lower.size()) {
        lower = unicode_mapped(lower, UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD |
                                          UTF8PROC_IGNORE);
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
