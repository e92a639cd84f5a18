#pragma once

#include "core/base/progress.hpp"

#include <filesystem>
#include <string>
#include <string_view>

namespace eigenscope::hub {

/// Returns the hash as 64 lower-case hexadecimal digits.
std::string sha256(std::string_view bytes);
std::string sha256_of_file(const std::filesystem::path& path, const Progress& progress = {});

/// Returns the 40-digit id by which git, and so the hub, identifies a small file's content.
std::string git_blob_id(const std::filesystem::path& path);

} // namespace eigenscope::hub
