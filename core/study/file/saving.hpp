#pragma once

#include "core/study/file/study_file.hpp"

namespace eigenscope::study {

/// What overwriting the file would lose, as a sentence; empty if nothing. `last_seen` is its text when the form last
/// read or wrote it.
std::string loss_from_overwriting(const std::filesystem::path& file, const std::string& last_seen);

/// Writes the study, with the paths inside the file's folder relative to it, and returns the text.
std::string save_study(const StudyFile& study, const std::filesystem::path& file);

/// Makes the workspace and writes the study into it, so that what runs is what was checked, whatever becomes of the
/// user's own file. Returns the path of that copy.
std::filesystem::path stage_launch(const StudyFile& study, const std::filesystem::path& workspace);

/// The file's own path. Empty for one that `stage_launch` wrote, or that is no regular file, such as a pipe.
std::string users_file(const std::filesystem::path& file, const std::filesystem::path& workspace);

} // namespace eigenscope::study
