#pragma once

#include "core/store/study_record.hpp"

namespace eigenscope::study {

/// Returns the text of a study that repeats one run of `study`, with the run's model, task, rows, method, grid point
/// and seed. The new study has a different name, so that running it leaves the first study whole. Throws InputError if
/// the study's text has no such method.
std::string study_of_run(const store::StudyRecord& study, const store::RunRecord& run);

} // namespace eigenscope::study
