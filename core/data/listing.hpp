#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace eigenscope::data {

/// The data among the files of a folder or an archive.
struct Selection {
    /// One table, or the documents of a folder per class, sorted.
    std::vector<std::string> paths;
    /// Each document's class; empty for a table.
    std::vector<std::string> classes;
    std::vector<std::string> notes;
};

/// `wanted` is empty, or the last part of the path of a file or folder. Throws InputError, listing the choices, if it
/// selects no data or more than one data set.
Selection select_data(std::vector<std::string> paths, std::string_view wanted);

} // namespace eigenscope::data
