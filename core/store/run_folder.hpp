#pragma once

#include "core/store/file_lock.hpp"
#include "core/store/run_record.hpp"

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace eigenscope::store {

/// What a running engine says about itself about once a second.
struct EngineProgress {
    int step = 0;
    std::string activity;
    double seconds_left = undefined;
    bool single_class = false;
};

/// The files of one run. Any process may read; only the holder of the lock writes, requests aside.
class RunFolder {
public:
    explicit RunFolder(std::filesystem::path path) : path_(std::move(path)) {}

    const std::filesystem::path& path() const { return path_; }
    std::filesystem::path record_path() const { return path_ / "run.json"; }
    std::filesystem::path events_path() const { return path_ / "events.jsonl"; }
    std::filesystem::path checkpoint_path() const { return path_ / "checkpoint.h5"; }
    /// Only a bias-only run has it.
    std::filesystem::path predictions_path() const { return path_ / "predictions.h5"; }
    std::filesystem::path log_path() const { return path_ / "engine.log"; }
    std::filesystem::path snapshot_path(int step) const;
    /// Ascending.
    std::vector<int> snapshot_steps() const;

    bool exists() const;
    /// With `interrupted` derived, and the heartbeat's fields while running. Throws InputError if run.json is damaged.
    RunRecord read() const;
    /// For the holder of the lock, to whom a stored `running` can only mean `interrupted`.
    RunRecord read(const FileLock& lock) const;
    void write(const RunRecord& run) const;

    /// For RunOutcome::files: the events, each snapshot that they tell of, and any predictions. 0 for one that is gone.
    std::map<std::string, std::uint64_t> list_files() const;
    /// For a finished run, a phrase for each of those files that is missing or has changed size.
    std::vector<std::string> damage(const RunRecord& run) const;

    FileLock try_lock() const;
    void beat(const EngineProgress& heartbeat) const;

    /// Asks the engine to checkpoint and end in this status.
    void request(Status status) const;
    std::optional<Status> pending_request() const;
    void clear_request() const;

private:
    RunRecord read_stored() const;
    bool has_live_engine(const RunRecord& run) const;

    std::filesystem::path path_;
};

std::string host_name();

} // namespace eigenscope::store
