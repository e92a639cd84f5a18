#pragma once

#include <string>

namespace eigenscope {

/// One CSV field that a spreadsheet takes as text, even where it starts like a formula.
std::string csv_field(const std::string& words);

} // namespace eigenscope
