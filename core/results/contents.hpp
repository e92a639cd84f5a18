#pragma once

#include "core/store/workspace.hpp"

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace eigenscope::results {

struct RunState {
    std::shared_ptr<const store::RunRecord> record;
    /// Ascending.
    std::vector<int> snapshots;
    /// Each changes when those files do.
    std::int64_t record_stamp = 0;
    std::int64_t events_stamp = 0;
    std::int64_t snapshots_stamp = 0;

    /// The last snapshot at or before `step`, or the last of all for a negative one. Negative if there is none.
    int snapshot_at(int step) const;
};

/// A workspace at one moment. Never changed, so threads share it freely.
struct Contents {
    /// Followed by one of all the runs that are in no study, if there are any. Each lists only runs that exist.
    std::vector<store::StudyRecord> studies;
    std::map<std::string, RunState> runs;
    /// What the user calls a run, by id.
    std::map<std::string, std::string> names;
    std::int64_t studies_stamp = 0;

    const store::StudyRecord* find_study(const std::string& name) const;
    /// Throws InputError if there is no such run.
    const RunState& run(const std::string& id) const;
};

/// Reads only what has changed since `previous`, and returns that very object if nothing has.
std::shared_ptr<const Contents> read_contents(const store::Workspace& workspace,
                                              const std::shared_ptr<const Contents>& previous = {});

} // namespace eigenscope::results
