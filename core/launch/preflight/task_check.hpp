#pragma once

#include "core/launch/preflight/findings.hpp"
#include "core/study/settings/model_choice.hpp"

// Checks of one task's files. These functions block, so they are for the checking thread.
namespace eigenscope::launch {

/// Returns the study cut down to what reading this task's own files depends on.
study::StudyFile reading_study(const study::StudyFile& study, const study::TaskEntry& task);

/// Reads only the first rows, which is quick. `reading` is from `reading_study`.
TaskFindings preview_task(const study::StudyFile& reading);

/// Reads the files in full, and adds the overview or the error. Without a model there are no token counts.
TaskFindings survey_task(const study::StudyFile& reading, TaskFindings previewed, const study::PlannedModel* model,
                         const Progress& progress);

} // namespace eigenscope::launch
