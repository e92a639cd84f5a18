#pragma once

#include "core/store/run_record.hpp"

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace eigenscope::store {

/// What the runs in one row of a table share: the model, and the exact rows that they train on.
struct Condition {
    std::string model;
    std::string task;
    std::string metric;
    std::size_t train_rows = 0;
    /// The subset as the study asked for it: "250 rows", "16 a class", or empty for all rows.
    std::string size;
    double label_noise = 0;
    std::int64_t data_seed = 0;
    /// Number of evaluation rows that diversity is measured on. The measures are comparable only at the same number.
    std::size_t probe_rows = 0;
    /// The rows' hash by split. A run's score counts only if it is on those rows.
    std::map<std::string, std::string> split_hashes;
    /// Number of probe rows of each split.
    BySplit<std::size_t> split_probe_rows;
    /// See TaskSettings::failure_threshold.
    std::optional<double> failure_threshold;
    /// The group of tasks that the study puts this task in, if any.
    std::string group;
    /// The file of rows with the data's current extra columns, by split (including "train") and then by the rows' hash.
    /// A run's own file may have older columns, since they are not part of its id.
    BySplit<std::map<std::string, std::string>> row_files;
    /// By split, the columns whose values a report may name.
    BySplit<std::vector<std::string>> breakdown;

    bool has_failed(const RunRecord& run) const { return run.fails_by(metric, failure_threshold); }
    /// The run as if it had been launched with this metric and threshold, which are not part of its id.
    RunRecord judged(RunRecord run) const;
};

/// A run's entry in a study. One run may belong to several studies.
struct StudyRun {
    std::string id;
    /// Index into the study's conditions.
    std::size_t condition = 0;
    /// The run's column in tables and its entry in legends, such as "REPINA-I" or "REPINA-I (layer = 5)".
    std::string series;
    /// The run's point in the grid that a setting is chosen from, such as "lambda = 0.1". Empty without such a grid.
    std::string setting;
    /// False while the choice is open, and for settings that were not chosen.
    bool reported = true;
};

/// A setting chosen on held-out rows.
struct Choice {
    std::size_t condition = 0;
    std::string series;
    std::string setting;
    std::vector<std::int64_t> seeds;
    /// Each setting's mean held-out score over `seeds`.
    std::map<std::string, double> holdout_scores;
    /// Each setting's mean score on the general set's held-out rows. It is empty unless the choice was by retention.
    std::map<std::string, double> holdout_retention;
    /// False if a setting could not compete because a run of it did not finish. Such a choice is made again.
    bool settled = true;
};

/// Every setting of one series on one model and task. A grid's other points differ only in what the study states.
struct SeriesSettings {
    std::string model;
    int layers = 0;
    int hidden_size = 0;
    std::string task;
    std::string method;
    spec::Values parameters;
    spec::MethodValues with;
    spec::Values training;
    /// Whether the study's learning rates apply to this series, even if the method has rates of its own.
    bool shares_rates = true;
};

struct StudyRecord {
    std::string name;
    /// The study file's text, with its paths made absolute.
    std::string source;
    /// The study file that it was last launched from, if any.
    std::string file;
    /// Whether this record only keeps the results of a study whose name a newer study has taken.
    bool superseded = false;
    /// The settings that `source` resolved to. A later launch takes from them whatever its file does not state.
    std::vector<SeriesSettings> settings;
    spec::Values storage;
    spec::Values bias;
    /// Every series, in the study's order.
    std::vector<std::string> series;
    /// For each series, its name without its debiasing and learning rate.
    std::map<std::string, std::string> families;
    /// The series that the others are compared with.
    std::string baseline;
    std::vector<Condition> conditions;
    std::vector<StudyRun> runs;
    /// Keyed by a hash of the settings that competed, so that a choice survives added seeds but not a changed grid.
    std::map<std::string, Choice> choices;
    /// The metric of each task that encoders are probed on.
    std::map<std::string, std::string> probe_metrics;
    std::vector<std::string> notes;
    /// The hash of each data file, by path, when the study was last launched.
    std::map<std::string, std::string> data_hashes;
};

/// `path` must be inside `workspace`.
StudyRecord read_study_record(const std::filesystem::path& path, const std::filesystem::path& workspace);
std::string to_json_text(const StudyRecord& study);

} // namespace eigenscope::store
