#pragma once

// Reads a retrieval task that is fine-tuned on. Its queries take the place of labelled rows, so that they are split
// and sampled as any rows are.

#include "core/study/tasks/task_data.hpp"

namespace eigenscope::study {

/// The column by which queries are kept together, unless the task names another. It ignores case and spacing.
inline const std::string query_group = "(query)";

/// `known` is the catalogue's task, if the entry has no files.
TaskData read_search_task(const TaskEntry& entry, const data::CatalogueTask* known, const StudyFile& study,
                          const Progress& progress);

/// Downloads the split, unless the study has a data folder.
std::filesystem::path catalogue_file(const data::CatalogueTask& known, std::string_view split, const StudyFile& study,
                                     const Progress& progress);

} // namespace eigenscope::study
