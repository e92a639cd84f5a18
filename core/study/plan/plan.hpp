#pragma once

#include "core/study/file/study_file.hpp"
#include "core/study/settings/locked_settings.hpp"
#include "core/study/settings/model_choice.hpp"
#include "core/study/tasks/task_rows.hpp"

namespace eigenscope::study {

/// A run but for its seed.
struct Trial {
    /// As in store::StudyRun.
    std::string setting;
    store::RunRecord prototype;
    /// All that affects its results apart from the model and the seed.
    std::string identity;
    /// The index among the plan's sweeps of the bias-only run that it needs, if any.
    std::optional<std::size_t> helper;
};

/// Imported and bias-only runs are single runs, with their seed in their prototype.
enum class Role { trained, imported, bias_only };

/// The settings that compete for one cell of a table. With one, there is nothing to choose.
struct Sweep {
    std::size_t model = 0;
    std::size_t condition = 0;
    std::string series;
    std::string family;
    std::vector<Trial> trials;
    Role role = Role::trained;
    /// Those of its first trial, if it is trained.
    store::SeriesSettings settings;
};

/// A study, checked in full and turned into runs. Making one writes nothing to a workspace.
struct Plan {
    /// With its seeds filled in.
    StudyFile study;
    LockedSettings locked;
    spec::Values storage;
    spec::Values bias;
    std::vector<PlannedModel> models;
    std::vector<store::Condition> conditions;
    std::vector<Sweep> sweeps;
    /// The series that the others are compared with.
    std::string baseline;
    /// By task; empty unless the study probes.
    std::map<std::string, store::TransferTask> probes;
    std::map<std::string, spec::Values> trained_probes;
    std::map<std::string, std::string> probe_metrics;
    RowFiles rows;
    /// Guesses made, rows left out and heads replaced.
    std::vector<std::string> notes;

    /// Whether to train again the finished runs that are damaged, or that recorded less than the study now asks for.
    bool redo = false;
    /// Whether it was made without the stored study's settings, so as to take today's defaults.
    bool takes_new_defaults = false;
    /// The user's study file, if it comes from one.
    std::string file;

    /// The seeds that every trial of a sweep runs on before the choice.
    const std::vector<std::int64_t>& trial_seeds() const;
    /// The queued run. Its id is empty until `fetch_weights`.
    store::RunRecord run(const Sweep& sweep, const Trial& trial, std::int64_t seed) const;
};

/// Those of the workspace's study of this name. Locks nothing if there is no such study or workspace.
LockedSettings locked_settings_of(const std::string& study, const std::filesystem::path& workspace);

/// Reads the data and the models' configurations and tokenisers, but no weights. Throws InputError for anything in the
/// study that cannot work.
Plan make_plan(const StudyFile& study, const Progress& progress, LockedSettings locked = {});

/// Downloads and hashes the weights, which gives the runs their ids.
void fetch_weights(Plan& plan, const Progress& progress);

/// In place of that, for an estimate: takes a model's weights to be those that the workspace's runs had from its
/// folder.
void assume_stored_weights(Plan& plan, const std::filesystem::path& workspace);

} // namespace eigenscope::study
