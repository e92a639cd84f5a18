#pragma once

// The keys of each table of a study file, listed once for both the reader and the writer. Private to core/study.
// Each key also needs an entry in key_help.cpp.

#include "core/study/file/study_file.hpp"

namespace eigenscope::study {

template <typename Table, typename Columns>
void column_keys(Table& table, Columns& columns) {
    table.key("text", columns.text);
    table.key("label", columns.label);
    table.key("label_columns", columns.label_columns);
    table.key("header", columns.header);
    table.key("quoted", columns.quoted);
    table.key("encoding", columns.encoding);
    table.key("sheet", columns.sheet);
    table.key("missing_label", columns.missing_labels);
    table.key("keep_label", columns.kept_labels);
    table.key("decimal", columns.decimal);
    table.flag("whole_labels", columns.whole_labels, false);
    table.flag("skip_bad_rows", columns.skip_bad_rows, false);
}

template <typename Table, typename Split>
void split_keys(Table& table, Split& split) {
    table.path("path", split.path);
    table.key("task", split.task);
    column_keys(table, split.columns);
    table.key("size", split.size);
    table.key("label_map", split.label_map);
    table.key("merge", split.merge);
    table.key("breakdown", split.breakdown);
}

template <typename Table, typename Task>
void task_keys(Table& table, Task& task) {
    table.key("name", task.name);
    table.key("kind", task.kind);
    table.path("train", task.train);
    table.path("eval", task.eval);
    column_keys(table, task.columns);
    table.flag("no_labels", task.columns.ignore_labels, false);
    table.key("metric", task.metric);
    table.key("positive", task.positive);
    table.key("failure_threshold", task.failure_threshold);
    table.key("group", task.group);
    table.key("label_map", task.label_map);
    table.key("head_labels", task.head_labels);
    table.key("train_size", task.train_size);
    table.key("per_class", task.per_class);
    table.key("label_noise", task.label_noise);
    table.key("data_seed", task.data_seed);
    table.key("holdout_size", task.holdout_size);
    table.key("eval_size", task.eval_size);
    table.key("eval_fraction", task.eval_fraction);
    table.key("group_by", task.group_by);
    table.flag("drop_duplicates", task.drop_duplicates, false);
    table.key("breakdown", task.breakdown);
    table.flag("fine_tune", task.fine_tune, true);
    table.key("query_prompt", task.query_prompt);
    table.key("document_prompt", task.document_prompt);
    table.key("corpus_size", task.corpus_size);
}

template <typename Table, typename Method>
void method_keys(Table& table, Method& method) {
    table.key("name", method.name);
    table.key("title", method.title);
    table.key("tasks", method.tasks);
    table.model("models", method.models);
    table.key("select", method.select);
}

template <typename Table, typename Import>
void import_keys(Table& table, Import& entry) {
    table.path("path", entry.path);
    table.model("tuned", entry.tuned);
    table.key("method", entry.method);
    table.key("seed", entry.seed);
    table.model("model", entry.model);
    table.key("task", entry.task);
    table.key("head_labels", entry.head_labels);
    table.key("checkpoint", entry.checkpoint);
}

template <typename Table, typename Study>
void storage_keys(Table& table, Study& study) {
    table.key("layers", study.stored_layers);
    table.path("scratch", study.scratch);
}

template <typename Table, typename Settings>
void slurm_keys(Table& table, Settings& slurm) {
    table.key("partition", slurm.partition);
    table.key("gpus", slurm.gpus);
    table.key("cpus", slurm.cpus);
    table.key("memory", slurm.memory);
    table.key("time", slurm.time);
    table.key("concurrency", slurm.concurrency);
    table.key("max_submitted", slurm.max_submitted);
    table.key("checkpoint_seconds", slurm.checkpoint_seconds);
    table.key("options", slurm.options);
}

template <typename Table, typename Study>
void top_level_keys(Table& table, Study& study) {
    table.key("name", study.name);
    table.model("model", study.models);
    table.key("seeds", study.seeds);
    table.key("select", study.select);
    table.key("select_seeds", study.select_seeds);
    table.key("select_by", study.select_by);
    table.key("successful_seeds", study.successful_seeds);
    table.key("max_seeds", study.max_seeds);
    table.key("baseline", study.baseline);
    table.flag("probe", study.probe, false);
    table.key("probe_train_size", study.probe_train_size);
    table.flag("trained_probe", study.trained_probe, false);
    table.flag("decouple", study.decouple, false);
    table.key("retrain_learning_rate", study.retrain_learning_rate);
    table.flag("direct_probe", study.direct_probe, false);
    table.key("jobs", study.jobs);
    table.key("on", study.on);
    table.path("data_folder", study.data_folder);
}

} // namespace eigenscope::study
