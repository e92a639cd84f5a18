#pragma once

#include <filesystem>
#include <map>
#include <string>

namespace eigenscope::test {

/// Named parts of files, for comparing them where whole files differ in their times.
using Parts = std::map<std::string, std::string>;

/// Each dataset's hash, read with HDF5's own interface. Throws if the file does not open.
Parts datasets_of(const std::filesystem::path& file);

/// Everything that a workspace's runs hold, except times, paths and storage settings: records, events, and the datasets
/// of snapshots and checkpoints. Any other file is listed by name only.
Parts results_in(const std::filesystem::path& workspace);

/// Every file under the folder, byte for byte.
Parts files_under(const std::filesystem::path& folder);

/// The names of the first few parts that differ, or that only one side has; empty if there are none.
std::string differences(const Parts& first, const Parts& second);

/// The attribute format_version of an HDF5 file's root, or 0.
int hdf5_version(const std::filesystem::path& file);
void set_hdf5_version(const std::filesystem::path& file, int version);

/// A valid HDF5 file that has nothing to do with Eigenscope.
void write_foreign_hdf5(const std::filesystem::path& file);

} // namespace eigenscope::test
