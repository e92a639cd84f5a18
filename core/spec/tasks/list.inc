// Every kind of task, in the order of menus, the default first. Each has a file of its name in this folder (what it is),
// in core/data/tasks (its rows), in core/train/tasks (its batches and loss) and in core/analysis/tasks (its scores).
TASK(classification)
TASK(regression)
TASK(multi_label)
