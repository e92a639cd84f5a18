#pragma once

#include "core/study/file/study_file.hpp"

#include <functional>

namespace eigenscope::study {

/// Calls `visit` with each path that the study reads: data, imports, and the models that are folders.
void for_each_input_path(StudyFile& study, const std::function<void(std::string&)>& visit);

} // namespace eigenscope::study
