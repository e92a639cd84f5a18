#pragma once

#include <limits>

namespace eigenscope::analysis {

/// The value of a measure that its input does not define.
inline constexpr double undefined = std::numeric_limits<double>::quiet_NaN();

} // namespace eigenscope::analysis
