#include "core/data/formats/decoding.hpp"

#include <unicode/ucnv.h>
#include <unicode/ucsdet.h>

#include <algorithm>
#include <array>
#include <ranges>
#include <span>

namespace eigenscope::data {

namespace {

std::string detected_encoding(std::string_view bytes) {
    // The confidence that ICU gives UTF-16 for any bytes at all, when it has no evidence.
    constexpr int no_confidence = 10;
    // Each zero byte near the start adds 10 to it, and a stray one must not turn a text into UTF-16.
    constexpr int stray_zeros = 40;
    UErrorCode status = U_ZERO_ERROR;
    const icu::LocalUCharsetDetectorPointer detector(ucsdet_open(&status));
    ucsdet_setText(detector.getAlias(), bytes.data(), static_cast<std::int32_t>(bytes.size()), &status);
    std::int32_t count = 0;
    const auto** matches = ucsdet_detectAll(detector.getAlias(), &count, &status);
    std::string best = "ISO-8859-1";
    // Goes from the least likely match to the most. ICU ranks by language, and so may put Latin-1 above UTF-8 that has
    // few accents.
    for (const auto* match : std::span(matches, count) | std::views::reverse) {
        const std::string name = ucsdet_getName(match, &status);
        if (ucsdet_getConfidence(match, &status) > (name.starts_with("UTF-16") ? stray_zeros : no_confidence) &&
            (name.starts_with("UTF") || !best.starts_with("UTF"))) {
            best = name;
        }
    }
    // Takes the Windows superset, since ICU looks only at the first 8 kB to tell it from the ISO encoding.
    return best == "ISO-8859-9"                             ? "Windows-1254"
           : best == "ISO-8859-1" || best == "windows-1252" ? "Windows-1252"
                                                            : best;
}

std::string converted(std::string_view bytes, const std::string& encoding, const ReadOptions& options) {
    UErrorCode status = U_ZERO_ERROR;
    const icu::LocalUConverterPointer source(ucnv_open(encoding.c_str(), &status));
    const icu::LocalUConverterPointer target(ucnv_open("UTF-8", &status));
    if (U_FAILURE(status) != 0) {
        throw InputError("'{}' is not a known encoding; {} with a name such as utf-8, windows-1252 or gb18030",
                         encoding, options.asking(settings::encoding));
    }
    ucnv_setToUCallBack(source.getAlias(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);
    std::string text;
    text.reserve(bytes.size());
    std::array<char, 1 << 16> buffer{};
    std::array<UChar, 1 << 10> pivot{};
    UChar* pivot_start = pivot.data();
    UChar* pivot_end = pivot.data();
    const char* next = bytes.data();
    do {
        status = U_ZERO_ERROR;
        char* end = buffer.data();
        ucnv_convertEx(target.getAlias(), source.getAlias(), &end, buffer.data() + buffer.size(), &next,
                       bytes.data() + bytes.size(), pivot.data(), &pivot_start, &pivot_end, pivot.data() + pivot.size(),
                       /*reset=*/0, /*flush=*/1, &status);
        text.append(buffer.data(), end);
    } while (status == U_BUFFER_OVERFLOW_ERROR);
    if (U_FAILURE(status) != 0) {
        // The characters just before the invalid bytes are still in the pivot buffer.
        const auto lines = std::ranges::count(text, '\n') + std::count(pivot_start, pivot_end, u'\n');
        throw InputError("line {} is not valid {}; {} with the file's encoding, or save it as UTF-8", lines + 1,
                         encoding, options.asking(settings::encoding));
    }
    return text;
}

/// Changes only a file that uses CR or CRLF throughout. In any other file, a CR inside a cell is part of the text.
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

std::string choose_encoding(std::string_view bytes, const ReadOptions& options, std::vector<std::string>& notes) {
    if (!options.encoding.empty()) {
        return options.encoding;
    }
    auto encoding = detected_encoding(bytes);
    if (encoding.starts_with("UTF")) {
        return encoding;
    }
    notes.push_back(fmt::format("The text is not UTF-8 and was read as {}; {} names another.", encoding,
                                options.spelled(settings::encoding)));
    return encoding;
}

std::string decode_text(std::string bytes, const std::string& encoding, const ReadOptions& options) {
    // "utf-8-sig" is Python's name for UTF-8 with a BOM.
    if (ucnv_compareNames(encoding.c_str(), "utf-8") != 0 && ucnv_compareNames(encoding.c_str(), "utf-8-sig") != 0) {
        bytes = converted(bytes, encoding, options);
    }
    if (const auto zero = bytes.find('\0'); zero != std::string::npos) {
        throw InputError("line {} holds a zero byte, so this is not text, unless in an encoding that you name with {}. "
                         "Eigenscope reads CSV, TSV, JSON, JSON Lines, Parquet and Excel's workbooks",
                         std::count(bytes.begin(), bytes.begin() + zero, '\n') + 1,
                         options.spelled(settings::encoding));
    }
    std::size_t marks = 0;
    while (std::string_view(bytes).substr(marks).starts_with("\uFEFF")) {
        marks += 3;
    }
    bytes.erase(0, marks);
    // DOS's end-of-file mark.
    if (bytes.ends_with('\x1A')) {
        bytes.pop_back();
    }
    unify_line_ends(bytes);
    return bytes;
}

} // namespace eigenscope::data
