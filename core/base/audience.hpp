#pragma once

#include <filesystem>
#include <string_view>

// Keeps copies of users' texts, and all that is made from them, no more readable than their sources. Readers name each
// source, and from then on `replace_file` gives every file of this process only the readers that all of them have.
// A folder that shuts others out of a source counts too, unless the copy lies in that folder as well.
namespace eigenscope {

/// Comes before anything is written from the file's content. Nobody else may read a pipe.
void add_source(const std::filesystem::path& path);
/// For texts whose source lies on another machine.
void add_private_source();

/// Whether every user of this machine may read the file.
bool is_public(const std::filesystem::path& path);

/// Takes away the access that the sources do not give, from a file or folder of this user's. Returns whether there
/// was any.
bool restrict_to_audience(const std::filesystem::path& path);
/// The same for the file that the shell has made standard output, if it has.
void restrict_standard_output();

/// For `replace_file`: makes `aside` an empty file with fewer readers, if the sources or the file at `path` have fewer.
void create_for_audience(const std::filesystem::path& aside, const std::filesystem::path& path);

/// As `write_file`, for a file that holds nothing from the sources and that other users may need.
void write_public_file(const std::filesystem::path& path, std::string_view content);

} // namespace eigenscope
