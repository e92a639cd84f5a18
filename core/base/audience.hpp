#pragma once

#include <filesystem>
#include <string_view>

// Keeps copies of users' texts, and everything derived from them, no more readable than their sources. Code that reads
// a source registers it. From then on, a file that `replace_file` writes in this process is readable only by users who
// can read every source. A restricted folder above a source counts too, unless the copy is also in that folder.
namespace eigenscope {

/// Registers a source. Call it before writing anything derived from the file. A pipe counts as private.
void add_source(const std::filesystem::path& path);
/// Registers a source that only its owner may read, for texts that come from another machine.
void add_private_source();

/// Whether every user of this machine may read the file.
bool is_public(const std::filesystem::path& path);

/// Removes from a file or folder of this user's any permissions that the sources do not grant. Returns whether it
/// removed any.
bool restrict_to_audience(const std::filesystem::path& path);
/// Calls `restrict_to_audience` on standard output, if the shell has redirected it to a file.
void restrict_standard_output();

/// Creates `aside` for `replace_file` with restricted permissions, if the sources or the file at `path` are restricted.
void create_for_audience(const std::filesystem::path& aside, const std::filesystem::path& path);

/// Like `write_file`, but ignores the sources' permissions. The file must hold nothing derived from them.
void write_public_file(const std::filesystem::path& path, std::string_view content);

} // namespace eigenscope
