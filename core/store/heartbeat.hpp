#pragma once

#include "core/base/progress.hpp"
#include "core/store/run_folder.hpp"

#include <mutex>
#include <thread>

namespace eigenscope::store {

/// A thread that writes the run's heartbeat and listens for pause and stop, however long an update takes.
class Heartbeat {
public:
    Heartbeat(RunFolder folder, int step, const std::stop_token& interruption);

    /// Its stop token fires on a request or an interruption, and its activity goes into the heartbeat.
    const Progress& progress() const { return progress_; }
    /// The status that was asked for, if any was.
    std::optional<Status> requested() const;

    int step() const;
    void set_step(int step, double seconds_left);
    void set_single_class(bool single_class);

private:
    void beat_until(const std::stop_token& ended, const std::stop_token& interruption);

    RunFolder folder_;
    std::stop_source halt_;
    Progress progress_;
    mutable std::mutex mutex_;
    EngineProgress engine_progress_;
    std::optional<Status> requested_;
    /// Declared last, so that the thread ends before the members that it uses are destroyed.
    std::jthread thread_;
};

} // namespace eigenscope::store
