#pragma once

#include "core/store/workspace.hpp"

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace eigenscope::results {

struct StoredRun {
    std::shared_ptr<const store::RunRecord> record;
    /// The snapshots' steps, in ascending order.
    std::vector<int> snapshots;
    /// Messages about a finished run's files that are missing or have changed.
    std::vector<std::string> damage;
    /// Each stamp changes when the files that it names do.
    std::int64_t record_stamp = 0;
    std::int64_t events_stamp = 0;
    std::int64_t snapshots_stamp = 0;

    /// The step of the last snapshot at or before `step`. A negative `step` means the run's best step if it kept one,
    /// and otherwise its latest. Returns a negative number if there is no such snapshot.
    int snapshot_at(int step) const;
};

inline constexpr std::string_view no_study = "(runs in no study)";

/// A workspace at one moment. It is immutable, so threads share it freely.
struct Contents {
    /// The studies, and last a study named `no_study` if any run belongs to none. Each lists only runs that exist.
    std::vector<store::StudyRecord> studies;
    std::map<std::string, StoredRun> runs;
    /// By study, the runs that its results need and whose folders are gone.
    std::map<std::string, std::vector<std::string>> missing;
    /// The names that the user gave to runs, by id.
    std::map<std::string, std::string> names;
    std::map<std::string, store::RunNote> notes;
    std::int64_t studies_stamp = 0;

    store::RunNote note_on(const std::string& id) const { return notes.contains(id) ? notes.at(id) : store::RunNote(); }
    const store::StudyRecord* find_study(const std::string& name) const;
    /// A sentence for each run of the study that is damaged, unreadable or gone.
    std::vector<std::string> damage_in(const store::StudyRecord& study) const;
    /// Throws InputError if there is no such run.
    const StoredRun& run(const std::string& id) const;
};

/// The study files and data files that the workspace's studies were launched with.
std::vector<std::filesystem::path> data_files_of(const Contents& contents);

/// Reads only what has changed since `previous`, and returns that very object if nothing has.
std::shared_ptr<const Contents> read_contents(const store::Workspace& workspace,
                                              const std::shared_ptr<const Contents>& previous = {});

} // namespace eigenscope::results
