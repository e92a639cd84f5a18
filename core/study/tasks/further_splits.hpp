#pragma once

#include "core/study/tasks/task_data.hpp"

namespace eigenscope::study {

/// Reads the rows that the task is evaluated on beside its own, and maps its labels to theirs. A split may be the
/// evaluation rows of one of `tasks`.
void read_further_splits(TaskData& task, const std::vector<TaskData>& tasks, const StudyFile& study,
                         const Progress& progress);

} // namespace eigenscope::study
