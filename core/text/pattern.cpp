#include "core/text/pattern.hpp"

#include "core/base/error.hpp"

#include <nlohmann/json.hpp>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <array>

namespace eigenscope::text {
namespace {

/// PCRE2's own \s also matches U+180E, which is no longer a space.
std::string with_unicode_spaces(std::string_view expression) {
    std::string result;
    for (std::size_t index = 0; index < expression.size(); ++index) {
        const auto unit = expression.substr(index, expression[index] == '\\' ? 2 : 1);
        result += unit == R"(\s)" ? R"(\p{WSpace})" : unit == R"(\S)" ? R"(\P{WSpace})" : unit;
        index += unit.size() - 1;
    }
    return result;
}

std::string pcre2_message(int error) {
    std::array<PCRE2_UCHAR, 200> message{};
    pcre2_get_error_message(error, message.data(), message.size());
    return reinterpret_cast<const char*>(message.data());
}

} // namespace

Pattern::Pattern(std::string_view expression) {
    const auto source = with_unicode_spaces(expression);
    int error = 0;
    PCRE2_SIZE error_offset = 0;
    code_.reset(pcre2_compile(reinterpret_cast<PCRE2_SPTR>(source.data()), source.size(),
                              PCRE2_UTF | PCRE2_UCP | PCRE2_MULTILINE | PCRE2_NEVER_BACKSLASH_C, &error, &error_offset,
                              nullptr),
                pcre2_code_free);
    if (!code_) {
        throw InputError("its pattern {} is not supported: {}", expression, pcre2_message(error));
    }
    // Where there is no JIT, matching falls back to the interpreter.
    pcre2_jit_compile(code_.get(), PCRE2_JIT_COMPLETE);
}

Pattern Pattern::literal(std::string_view text) {
    std::string expression;
    for (const char byte : text) {
        expression += (byte & 0x80) == 0 ? fmt::format(R"(\x{:02x})", byte) : std::string(1, byte);
    }
    return Pattern(expression);
}

Pattern Pattern::from_json(const nlohmann::json& pattern) {
    return pattern.contains("String") ? literal(pattern["String"].get<std::string>())
                                      : Pattern(pattern.at("Regex").get<std::string>());
}

std::optional<std::string_view> Pattern::find(std::string_view text, std::size_t start, bool after_match) const {
    thread_local const std::unique_ptr<pcre2_match_data, decltype(&pcre2_match_data_free)> match(
        pcre2_match_data_create(1, nullptr), pcre2_match_data_free);
    if (start >= text.size()) {
        return std::nullopt;
    }
    const int status =
        pcre2_match(code_.get(), reinterpret_cast<PCRE2_SPTR>(text.data()), text.size(), start,
                    PCRE2_NO_UTF_CHECK | (after_match ? PCRE2_NOTEMPTY_ATSTART : 0), match.get(), nullptr);
    if (status == PCRE2_ERROR_NOMATCH) {
        return std::nullopt;
    }
    if (status < 0) {
        throw InputError("the tokeniser's pattern fails on a text of {} bytes: {}", text.size(), pcre2_message(status));
    }
    const auto* ends = pcre2_get_ovector_pointer(match.get());
    return text.substr(ends[0], ends[1] - ends[0]);
}

} // namespace eigenscope::text
