// Every kind of task, in the order of menus, the default first. Each has a file of its name in this folder (its
// capabilities), core/data/tasks (its labels), core/train/tasks (its loss) and core/analysis/tasks (its scores).
TASK(classification)
TASK(regression)
TASK(multi_label)
TASK(similarity)
TASK(retrieval)
