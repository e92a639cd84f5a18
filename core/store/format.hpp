#pragma once

#include <filesystem>
#include <limits>

namespace eigenscope::store {

/// The format version of every file in a workspace. A file with a higher version is refused.
inline constexpr int format_version = 2;

/// Throws InputError for a file of a later release.
void check_version(int version, const std::filesystem::path& path);

/// A missing number, which JSON stores as null.
inline constexpr double undefined = std::numeric_limits<double>::quiet_NaN();

} // namespace eigenscope::store
