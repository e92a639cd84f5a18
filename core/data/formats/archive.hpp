#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Archives are read in memory. Nothing is ever extracted to disk, so a member's path cannot do harm.
namespace eigenscope::data {

/// Recognises "zip", "tar", "gzip", "bzip2", "xz" or "zstd" from the first bytes.
std::optional<std::string> archive_kind(std::string_view bytes);

/// Returns the paths of the archive's files, or one empty path for a single compressed file.
std::vector<std::string> list_archive(std::string_view bytes);

/// The contents of the members at `paths`, in that order. Throws InputError if together they pass the size limit.
std::vector<std::string> read_archive(std::string_view bytes, const std::vector<std::string>& paths);

/// Returns a function that gives the next bytes of a plain or compressed file, and an empty string at its end. Returns
/// null for an archive of files.
std::function<std::string()> read_in_blocks(const std::filesystem::path& path);

} // namespace eigenscope::data
