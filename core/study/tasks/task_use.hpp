#pragma once

#include "core/study/file/study_file.hpp"

// What a study does with a task, where the task's keys leave that to its files.
namespace eigenscope::study {

/// Whether another task of the study is evaluated on this one's rows.
bool serves_as_split(const StudyFile& study, const TaskEntry& task);

/// Whether encoders are probed on the task, if it has classes. A task that serves as a split is probed only on a
/// training file of its own, so that nothing more is downloaded for it.
bool is_probed(const StudyFile& study, const TaskEntry& task);

bool needs_training_rows(const StudyFile& study, const TaskEntry& task);

/// Completes a retention task that has a single file. Its kind is recognised from that file, and rows with classes are
/// split in halves, to fit the probe and to score it. A task to fine-tune on becomes a retrieval task if its file has
/// pairs and no labels.
TaskEntry completed_task(const StudyFile& study, TaskEntry task, const Progress& progress);

/// Whether the task trains an embedding model, and has single texts with classes.
bool draws_pairs_from_classes(const TaskEntry& task);

/// The kind to propose for a training file of pairs, or an empty string for any other file.
std::string proposed_kind(const TaskEntry& task);

} // namespace eigenscope::study
