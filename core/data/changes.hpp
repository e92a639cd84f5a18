#pragma once

#include "core/base/progress.hpp"

#include <map>
#include <string>
#include <vector>

namespace eigenscope::data {

/// Maps each file's path to its hash.
using FileHashes = std::map<std::string, std::string>;

/// A path inside an archive gets the archive's hash, and a folder gets a hash of its files' names and sizes. Anything
/// that cannot be read twice, such as a pipe, is left out.
FileHashes hash_files(const std::vector<std::string>& paths);

/// Returns the paths that still exist and whose content has changed.
std::vector<std::string> changed_files(const FileHashes& earlier);

/// Tells the user, for each changed file, that runs keep the rows that they were launched with.
void note_changed_files(const FileHashes& at_launch, const Progress& progress);

} // namespace eigenscope::data
