#pragma once

#include "core/study/file/study_file.hpp"

namespace eigenscope::study {

/// Writes exactly the rows that the study's runs train and are scored on, for training elsewhere: a folder for each
/// point of each task's grids, with a JSON Lines file for each split and the label names in labels.txt. Returns the
/// folders.
std::vector<std::filesystem::path> export_splits(const StudyFile& study, const std::filesystem::path& folder,
                                                 const Progress& progress);

} // namespace eigenscope::study
