#pragma once

#include "core/store/rows.hpp"
#include "core/store/run_folder.hpp"
#include "core/store/study_record.hpp"

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace eigenscope::store {

/// What the user wrote about a run.
struct RunNote {
    std::string text;
    std::vector<std::string> tags;

    bool operator==(const RunNote&) const = default;
};

/// A folder of studies, runs and the rows that they used; see docs/reference/workspace.md. Holds only the path, so it
/// is cheap to copy and safe to use from any thread.
class Workspace {
public:
    /// Migrates a workspace of an older format if possible. Throws InputError if the folder is not a workspace, or is
    /// of a newer format.
    static Workspace open(const std::filesystem::path& folder);
    /// Wraps a folder that is known to be a workspace, without reading or changing anything.
    static Workspace at(const std::filesystem::path& folder) { return Workspace(folder); }
    /// Opens the workspace, and creates it first if it does not exist.
    static Workspace create(const std::filesystem::path& folder);
    /// The workspace that a run's folder lies in.
    static Workspace of_run(const std::filesystem::path& run_folder);
    static bool exists(const std::filesystem::path& folder);

    /// The path is absolute.
    const std::filesystem::path& path() const { return path_; }

    /// The ids are sorted.
    std::vector<std::string> run_ids() const;
    RunFolder run(const std::string& id) const { return RunFolder(path_ / "runs" / id); }
    /// Never throws for a damaged run, but returns it with the status `error` and the cause.
    RunRecord read_run(const std::string& id) const;
    /// Returns the runs in the order of `run_ids`. In a large workspace, finished runs come from an index in the cache
    /// folder.
    std::vector<RunRecord> read_runs() const;
    /// The run whose id starts with `prefix`. Throws InputError unless there is exactly one.
    std::string find_run(const std::string& prefix) const;

    /// Sorted by name.
    std::vector<StudyRecord> read_studies() const;
    std::optional<StudyRecord> read_study(const std::string& name) const;
    void write_study(const StudyRecord& study) const;

    std::filesystem::path names_path() const { return path_ / "names.json"; }
    /// The names that the user gave to runs, by run id.
    std::map<std::string, std::string> read_run_names() const;
    /// An empty name restores the default name.
    void rename_run(const std::string& id, const std::string& name) const;

    std::filesystem::path notes_path() const { return path_ / "notes.json"; }
    /// The user's notes, by run id.
    std::map<std::string, RunNote> read_run_notes() const;
    /// Replaces the notes of the given runs. An empty note is removed.
    void write_run_notes(const std::map<std::string, RunNote>& notes) const;

    std::filesystem::path rows_path(const RowsRef& rows) const { return path_ / "data" / rows.file; }
    /// Throws InputError if the file's rows differ from those that were stored.
    std::vector<Row> read_rows(const RowsRef& rows) const;

    /// Holds the model's configuration and tokeniser, without weights.
    std::filesystem::path model_folder(const ModelRef& model) const { return path_ / "models" / model.hash; }
    /// Holds files that can be computed again, and so may be deleted while nothing runs.
    std::filesystem::path cache_folder() const { return path_ / "cache"; }

private:
    explicit Workspace(const std::filesystem::path& folder);

    std::filesystem::path path_;
};

/// A name that is safe as one part of a path, and differs for different names.
std::string file_name_for(std::string_view name);

} // namespace eigenscope::store
