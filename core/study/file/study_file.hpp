#pragma once

#include "core/data/reader.hpp"
#include "core/spec/parameter.hpp"

#include <algorithm>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

// A study file as it was written: keys and types are checked, and nothing else. key_help.cpp explains each key.
// Paths are absolute here, and an empty text or list means that the key was left out.
namespace eigenscope::study {

/// Values to try, by key. The text "paper" stands for a parameter's grid in the paper.
using Grid = std::map<std::string, std::vector<spec::Value>>;

/// [task.splits.NAME]
struct SplitEntry {
    std::string path;
    /// An alternative to `path`: the task, of the study or of the catalogue, whose evaluation rows are used.
    std::string task;
    data::ReadOptions columns;
    /// Maps the task's label names to the split's.
    std::map<std::string, std::string> label_map;
    /// How outputs are merged when several of the task's labels map to one: "argmax" or "sum".
    std::string merge;
    std::optional<std::int64_t> size;
    /// See `TaskEntry::breakdown`.
    std::vector<std::string> breakdown;
};

/// [[task]]
struct TaskEntry {
    std::string name;
    std::string kind;
    std::string train;
    std::string eval;
    data::ReadOptions columns;
    std::string metric;
    std::string positive;
    /// A fraction, or "paper".
    std::optional<spec::Value> failure_threshold;
    /// Tasks of one group are averaged together.
    std::string group;
    /// Maps labels in the train and eval files to the names that they are read as.
    std::map<std::string, std::string> label_map;
    std::vector<std::string> head_labels;
    /// 0 means all rows.
    std::vector<std::int64_t> train_size;
    std::vector<std::int64_t> per_class;
    std::vector<double> label_noise;
    std::vector<std::int64_t> data_seed;
    std::optional<std::int64_t> holdout_size;
    std::optional<std::int64_t> eval_size;
    std::optional<double> eval_fraction;
    std::string group_by;
    bool drop_duplicates = false;
    /// The columns that scores are broken down by. A report may show their values.
    std::vector<std::string> breakdown;
    /// False for a retention task, or one that is evaluated on as another task's split.
    bool fine_tune = true;
    /// These three are for retention tasks that are scored from vectors.
    std::optional<std::string> query_prompt;
    std::optional<std::string> document_prompt;
    std::optional<std::int64_t> corpus_size;
    /// Overrides the study's [training].
    Grid training;
    std::map<std::string, SplitEntry> splits;
};

/// [[method]]
struct MethodEntry {
    std::string name;
    /// The name in tables and legends, if it differs from the method's usual title.
    std::string title;
    /// The tasks and models that the method runs on; empty for all.
    std::vector<std::string> tasks;
    std::vector<std::string> models;
    std::optional<std::vector<std::string>> select;
    /// The method's parameters, and any [training] keys that it overrides.
    Grid values;
    /// The methods that this one is combined with, and their parameters.
    std::map<std::string, Grid> with;

    bool runs_on(const TaskEntry& task) const { return tasks.empty() || std::ranges::count(tasks, task.name) > 0; }
    bool runs_on(const std::string& model) const { return models.empty() || std::ranges::count(models, model) > 0; }
};

/// [[import]]: a Hugging Face Trainer's output folder, or any tuned model.
struct ImportEntry {
    std::string path;
    std::string method;
    std::optional<std::int64_t> seed;
    /// `model` and `task` may be left out if the study has only one of each.
    std::string model;
    std::string task;
    std::vector<std::string> head_labels;
    /// "best", "last" or a step; by default the one that the Trainer kept.
    std::string checkpoint;
    /// In place of `path`: a hub id or a folder, which is compared with the base model whatever its head.
    std::string tuned;
};

/// [slurm]: what each job asks for.
struct SlurmSettings {
    std::string partition;
    /// A count, or a type and a count: "a100:1".
    std::string gpus;
    std::optional<std::int64_t> cpus;
    std::string memory;
    std::string time;
    std::optional<std::int64_t> concurrency;
    std::optional<std::int64_t> max_submitted;
    std::optional<std::int64_t> checkpoint_seconds;
    /// Further arguments of sbatch.
    std::vector<std::string> options;

    bool operator==(const SlurmSettings&) const = default;
};

struct StudyFile {
    std::string name;
    std::vector<std::string> models;
    std::vector<std::int64_t> seeds;
    std::optional<std::vector<std::string>> select;
    std::vector<std::int64_t> select_seeds;
    /// "score" or "retention".
    std::string select_by;
    std::optional<std::int64_t> successful_seeds;
    std::optional<std::int64_t> max_seeds;
    std::string baseline;
    bool probe = false;
    std::optional<std::int64_t> probe_train_size;
    bool trained_probe = false;
    bool decouple = false;
    std::optional<double> retrain_learning_rate;
    bool direct_probe = false;
    std::optional<std::int64_t> jobs;
    std::string data_folder;
    std::vector<TaskEntry> tasks;
    Grid training;
    std::vector<MethodEntry> methods;
    std::vector<ImportEntry> imports;
    /// [bias]: the keys of `spec::bias_parameters`.
    spec::Values bias;
    /// [storage]: the keys of `spec::storage_parameters`, followed by `layers` and `scratch`.
    spec::Values storage;
    std::vector<std::int64_t> stored_layers;
    std::string scratch;
    /// Where the study runs, in the form that `read_destination` parses.
    std::string on;
    SlurmSettings slurm;
};

/// Throws InputError with the file and line of an unknown key or a value of the wrong type.
StudyFile read_study_file(const std::filesystem::path& path);
/// Parses `text` as if it were the content of `path`.
StudyFile parse_study_file(const std::string& text, const std::filesystem::path& path);

/// Returns TOML that reads back as `study`. Paths inside `folder`, if one is given, are written relative to it.
std::string study_file_text(const StudyFile& study, const std::filesystem::path& folder = {});

} // namespace eigenscope::study
