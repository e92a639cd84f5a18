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
    /// With the setting to change.
    std::string text;

    bool operator==(const PenaltyWarning&) const = default;
};

/// How far a run is. Whoever holds its lock writes this: a launcher, the engine, or `pause` and `stop`.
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
    /// As of the latest look at the gradients.
    std::vector<PenaltyWarning> warnings;

    // Only while running, from the heartbeat.
    std::string activity;
    double seconds_left = undefined;
    /// The last snapshot predicted one class for every row.
    bool single_class = false;

    /// Makes it `queued`, and forgets why it had ended.
    void requeue();
};

} // namespace eigenscope::store
