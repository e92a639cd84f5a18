#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace eigenscope::data {

/// Turns UTF-8, UTF-16, UTF-32 or Windows-1252 into UTF-8 without a BOM, and a file's CRLF or CR line ends into LF.
/// Stray bytes in a file that is otherwise UTF-8 stay, for their rows to be reported. Throws InputError.
std::string decode_text(std::string bytes, std::vector<std::string>& notes);

bool is_utf8(std::string_view text);

/// With U+FFFD for every byte that is not UTF-8.
std::string repaired_utf8(std::string_view text);

/// In quotes and cut short, for a message.
std::string excerpt(std::string_view text);

/// Equal for texts that differ only in case, spacing, or Unicode's ways to write one character.
std::string folded(std::string_view text);

/// Without the spaces around it, including the no-break and zero-width ones that pasted text brings.
std::string_view stripped(std::string_view text);

} // namespace eigenscope::data
