#pragma once

#include "core/study/plan/plan.hpp"
#include "core/study/tasks/retention_tasks.hpp"

namespace eigenscope::study {

/// Adds the probes to the plan, and the general set and the other retention tasks to each of its models. Throws
/// InputError for a task that is neither fine-tuned on nor can be scored.
void add_retention(Plan& plan, const std::vector<TaskData>& tasks, const Progress& progress);

/// The part of `add_retention` that needs no model. It returns the rows that are scored from vectors, by task.
std::map<std::string, RetentionRows> add_retention_rows(Plan& plan, const std::vector<TaskData>& tasks,
                                                        const Progress& progress);

/// Whether a grid's value is chosen by retention. Throws InputError for an unknown `select_by`.
bool selects_by_retention(const StudyFile& study);

} // namespace eigenscope::study
