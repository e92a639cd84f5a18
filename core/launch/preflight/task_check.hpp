#pragma once

#include "core/launch/preflight/findings.hpp"
#include "core/study/settings/model_choice.hpp"

// Looks at one task's files. These block, so they are for the checking thread.
namespace eigenscope::launch {

/// The study cut down to what reading this task's own files depends on.
study::StudyFile reading_study(const study::StudyFile& study, const study::TaskEntry& task);

/// The first rows alone, which is quick. `reading` is from `reading_study`.
TaskFindings preview_task(const study::StudyFile& reading);

/// Reads the files in full, and adds the overview or the error. Without a model there are no token counts.
TaskFindings survey_task(const study::StudyFile& reading, TaskFindings previewed, const study::PlannedModel* model,
                         const Progress& progress);

} // namespace eigenscope::launch
