#pragma once

#include "core/study/file/study_file.hpp"
#include "core/study/settings/locked_settings.hpp"
#include "core/study/settings/model_choice.hpp"
#include "core/study/tasks/task_rows.hpp"

namespace eigenscope::study {

/// One setting of a sweep: everything that defines a run except its seed.
struct Trial {
    /// See store::StudyRun::setting.
    std::string setting;
    store::RunRecord prototype;
    /// The text of everything that affects the results, apart from the model and the seed.
    std::string identity;
    /// The index in the plan's sweeps of the bias-only run that this trial needs, if any.
    std::optional<std::size_t> helper;
};

/// Imported and bias-only runs are single runs, with their seed in their prototype.
enum class Role { trained, imported, bias_only };

/// The settings that compete for one cell of a table. With one trial, there is nothing to choose.
struct Sweep {
    std::size_t model = 0;
    std::size_t condition = 0;
    std::string series;
    std::string family;
    std::vector<Trial> trials;
    Role role = Role::trained;
    /// The settings of the first trial, if the role is `trained`.
    store::SeriesSettings settings;
};

/// A study, checked in full and turned into runs. Making one writes nothing to a workspace.
struct Plan {
    /// The study file, with the default seed filled in.
    StudyFile study;
    LockedSettings locked;
    spec::Values storage;
    spec::Values bias;
    std::vector<PlannedModel> models;
    std::vector<store::Condition> conditions;
    std::vector<Sweep> sweeps;
    /// The series that the others are compared with.
    std::string baseline;
    /// These three are keyed by task, and are empty unless the study probes.
    std::map<std::string, store::TransferTask> probes;
    std::map<std::string, spec::Values> trained_probes;
    std::map<std::string, std::string> probe_metrics;
    RowFiles rows;
    /// Notes for the user on guesses made, rows left out and heads replaced.
    std::vector<std::string> notes;

    /// Whether to train again the finished runs that are damaged, or that recorded less than the study now asks for.
    bool redo = false;
    /// Whether the plan ignores the stored study's settings and takes the current defaults.
    bool takes_new_defaults = false;
    /// The path of the user's study file, if the plan comes from one.
    std::string file;

    /// The seeds that every trial of a sweep runs on before the choice.
    const std::vector<std::int64_t>& trial_seeds() const;
    /// Returns the trial's run for this seed, as queued. Its id is empty until `fetch_weights` is called.
    store::RunRecord run(const Sweep& sweep, const Trial& trial, std::int64_t seed) const;
};

/// Returns the settings of the workspace's study of this name. They lock nothing if there is no such study or
/// workspace.
LockedSettings locked_settings_of(const std::string& study, const std::filesystem::path& workspace);

/// Reads the data and the models' configurations and tokenisers, but no weights. Throws InputError for anything in the
/// study that cannot work.
Plan make_plan(const StudyFile& study, const Progress& progress, LockedSettings locked = {});

/// Downloads and hashes the weights, which gives the runs their ids.
void fetch_weights(Plan& plan, const Progress& progress);

/// Replaces `fetch_weights` for an estimate: it assumes that a model has the weights that the workspace's runs loaded
/// from the same folder.
void assume_stored_weights(Plan& plan, const std::filesystem::path& workspace);

} // namespace eigenscope::study
