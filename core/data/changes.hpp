#pragma once

#include "core/base/progress.hpp"

#include <map>
#include <string>
#include <vector>

namespace eigenscope::data {

/// By path.
using FileHashes = std::map<std::string, std::string>;

/// A path into an archive gets the archive's hash, and a folder that of its files' names and sizes. What cannot be read
/// twice, such as a pipe, is left out.
FileHashes hash_files(const std::vector<std::string>& paths);

/// Those that are still there, with other content.
std::vector<std::string> changed_files(const FileHashes& earlier);

/// Tells the user of each changed file that runs go on with the rows that they were launched with.
void note_changed_files(const FileHashes& at_launch, const Progress& progress);

} // namespace eigenscope::data
