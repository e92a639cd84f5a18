#pragma once

#include "core/study/file/study_file.hpp"

namespace eigenscope::study {

/// Returns a sentence on what overwriting the file would lose, or an empty string. `last_seen` is the file's text when
/// the form last read or wrote it.
std::string loss_from_overwriting(const std::filesystem::path& file, const std::string& last_seen);

/// Writes the study, with the paths inside the file's folder relative to it, and returns the text.
std::string save_study(const StudyFile& study, const std::filesystem::path& file);

/// Makes the workspace and writes the study into it, so that what runs is what was checked, whatever becomes of the
/// user's own file. Returns the path of that copy.
std::filesystem::path stage_launch(const StudyFile& study, const std::filesystem::path& workspace);

/// Returns the file's canonical path, or an empty string if `stage_launch` wrote it or it is not a regular file.
std::string users_file(const std::filesystem::path& file, const std::filesystem::path& workspace);

} // namespace eigenscope::study
