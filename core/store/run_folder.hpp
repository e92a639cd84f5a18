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

/// The files of one run. Any process may read; only the holder of the lock writes anything but requests.
class RunFolder {
public:
    explicit RunFolder(std::filesystem::path path) : path_(std::move(path)) {}

    const std::filesystem::path& path() const { return path_; }
    std::filesystem::path record_path() const { return path_ / "run.json"; }
    std::filesystem::path events_path() const { return path_ / "events.jsonl"; }
    std::filesystem::path checkpoint_path() const { return path_ / "checkpoint.h5"; }
    /// Only a bias-only run has this file.
    std::filesystem::path predictions_path() const { return path_ / "predictions.h5"; }
    std::filesystem::path log_path() const { return path_ / "engine.log"; }
    std::filesystem::path snapshot_path(int step) const;
    /// The steps that have a snapshot file, in ascending order.
    std::vector<int> snapshot_steps() const;

    bool exists() const;
    /// A `running` run without a live engine is returned as `interrupted`, and a live one gets its heartbeat's fields.
    /// Throws InputError if run.json is damaged.
    RunRecord read() const;
    /// For the holder of the lock, to whom a stored `running` can only mean `interrupted`.
    RunRecord read(const FileLock& lock) const;
    void write(const RunRecord& run) const;

    /// Returns the sizes for RunOutcome::files of the events, the snapshots that they name, and any predictions. A
    /// missing file has size 0.
    std::map<std::string, std::uint64_t> list_files() const;
    /// For a finished run, a phrase for each listed file that is missing or has changed size.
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
