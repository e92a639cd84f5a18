#pragma once

#include <string>
#include <string_view>

namespace eigenscope::data {

bool is_utf8(std::string_view text);

/// With U+FFFD for every byte that is not UTF-8.
std::string repaired_utf8(std::string_view text);

/// In quotes and cut short, for a message.
std::string excerpt(std::string_view text);

/// Whole and in double quotes, as a study file takes it, for advice.
std::string quoted_text(std::string_view text);

/// As `utf8proc_map` with those options, which takes quadratic time to order a long run of combining marks. A text that
/// is not UTF-8 comes back as it is.
std::string unicode_mapped(std::string_view text, int utf8proc_options);

/// Equal for texts that differ only in case, spacing, or Unicode's ways to write one character.
std::string folded(std::string_view text);

/// Without the spaces around it, including the no-break and zero-width ones that pasted text brings.
std::string_view stripped(std::string_view text);

} // namespace eigenscope::data
