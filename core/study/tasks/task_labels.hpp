#pragma once

#include "core/study/tasks/task_data.hpp"

// How a file's labels become a task's, and what a kind of task allows.
namespace eigenscope::study {

/// Renames the labels of the data set, and fills in `label_names`, `labels` and `renamed`. With no `names`, the file's
/// own labels are the task's. Throws InputError, naming `source`, for a label that is not among them.
void adopt_labels(LabelledData& labelled, const analysis::TaskKind& kind,
                  const std::map<std::string, std::string>& label_map, const std::vector<std::string>& names,
                  std::string_view source);

/// Throws InputError if the training rows leave nothing to learn.
void check_learnable(const LabelledData& train, const analysis::TaskKind& kind);

/// Throws InputError for a metric of another kind of task, or a key that needs a capability that the kind lacks.
void check_keys_suit_kind(const TaskEntry& entry);

/// Notes which of the study's analyses skip this task because its kind lacks what they need.
void note_analyses_left_out(const StudyFile& study, const TaskData& task, const Progress& progress);

} // namespace eigenscope::study
