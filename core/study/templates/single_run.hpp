#pragma once

#include "core/store/study_record.hpp"

namespace eigenscope::study {

/// The text of a study of this one run of `study`: its model, task, rows, method, grid point and seed. It has a name of
/// its own, so that running it leaves the first study whole. Throws InputError if the study's text has no such method.
std::string study_of_run(const store::StudyRecord& study, const store::RunRecord& run);

} // namespace eigenscope::study
