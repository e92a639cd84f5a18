#pragma once

#include "core/data/reader.hpp"

#include <string_view>

// Decodes bytes into text with ICU.
namespace eigenscope::data {

/// Returns the encoding that `options` names, or else the one that ICU detects. Adds a note if the detected encoding is
/// not a Unicode one.
std::string choose_encoding(std::string_view bytes, const ReadOptions& options, std::vector<std::string>& notes);

/// Returns UTF-8 without a BOM, with CRLF or CR line ends converted to LF. Invalid bytes in a UTF-8 file are kept, so
/// that their rows can be reported. Throws InputError.
std::string decode_text(std::string bytes, const std::string& encoding, const ReadOptions& options = {});

} // namespace eigenscope::data
