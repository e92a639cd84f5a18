#pragma once

#include <string>
#include <string_view>

namespace eigenscope::data {

bool is_utf8(std::string_view text);

/// Replaces every byte that is not valid UTF-8 with U+FFFD.
std::string repaired_utf8(std::string_view text);

/// Quotes and shortens a text for a message.
std::string excerpt(std::string_view text);

/// Puts the whole text in double quotes, escaped as a study file needs it, for advice that the user can copy.
std::string quoted_text(std::string_view text);

/// Gives the result of `utf8proc_map`, without the quadratic time that it takes to order a long run of combining marks.
/// A text that is not UTF-8 is returned unchanged.
std::string unicode_mapped(std::string_view text, int utf8proc_options);

/// Returns a key that is equal for texts that differ only in case, spacing or Unicode normalisation.
std::string folded(std::string_view text);

/// Removes surrounding spaces, including the no-break and zero-width spaces that pasted text brings.
std::string_view stripped(std::string_view text);

} // namespace eigenscope::data
