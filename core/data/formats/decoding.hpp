#pragma once

#include "core/data/reader.hpp"

#include <string_view>

// Bytes to text, through ICU.
namespace eigenscope::data {

/// The encoding that `options` names, or else the one that ICU detects. Notes any but Unicode's.
std::string choose_encoding(std::string_view bytes, const ReadOptions& options, std::vector<std::string>& notes);

/// UTF-8 without a BOM, with LF for a file's CRLF or CR line ends. Stray bytes in UTF-8 stay, for their rows to be
/// reported. Throws InputError.
std::string decode_text(std::string bytes, const std::string& encoding, const ReadOptions& options = {});

} // namespace eigenscope::data
