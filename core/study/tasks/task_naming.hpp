#pragma once

#include "core/study/file/study_file.hpp"

namespace eigenscope::study {

/// A name for the task in that file or folder, which neither the general set nor one of `others` has. A file that is
/// named after its split, such as train.tsv, gives its folder's name.
std::string task_name_for(const std::filesystem::path& path, const std::vector<TaskEntry>& others);

} // namespace eigenscope::study
