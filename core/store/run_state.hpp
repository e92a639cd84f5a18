#pragma once

#include "core/store/format.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace eigenscope::store {

enum class Status { queued, running, paused, stopped, interrupted, finished, error };

std::string_view status_name(Status status);
std::optional<Status> status_named(std::string_view name);

/// A penalty whose gradient is out of proportion to the task's.
struct PenaltyWarning {
    std::string method;
    /// "idle" or "overwhelming".
    std::string kind;
    /// The message for the user, which names the setting to change.
    std::string text;

    bool operator==(const PenaltyWarning&) const = default;
};

/// A run's status and progress. Whoever holds the run's lock writes this: a launcher, the engine, or `pause` and
/// `stop`.
struct RunState {
    Status status = Status::queued;
    /// Updates done as of the last change of status; while running, as of the last heartbeat.
    int step = 0;
    /// Why the status is `error`.
    std::string error;
    /// The update that was refused because its loss or gradient was not finite, or 0.
    int non_finite_step = 0;
    /// That update's batch, as positions among the source file's rows.
    std::vector<std::int64_t> non_finite_rows;
    /// The warnings from the latest measurement of the gradients.
    std::vector<PenaltyWarning> warnings;

    // The fields below come from the heartbeat, and are set only while the run is running.
    std::string activity;
    double seconds_left = undefined;
    /// Whether the last snapshot predicted one class for every row.
    bool single_class = false;

    /// Sets the status to `queued`, and clears the reason why the run had ended.
    void requeue();
};

} // namespace eigenscope::store
