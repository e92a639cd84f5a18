#pragma once

#include <string>

namespace eigenscope {

/// Escapes a CSV field so that a spreadsheet reads it as text, even if it starts like a formula.
std::string csv_field(const std::string& words);

} // namespace eigenscope
