#pragma once

#include <array>
#include <cstdint>

// The messages between a queue and its worker, one packet each. Both programs come from the same build.
namespace eigenscope::spec {

struct WorkerOrder {
    /// A null-terminated string.
    std::array<char, 64> run_id{};
    /// Whether other runs of the queue may share the device, in which case running out of memory is not this run's
    /// fault.
    bool shares_device = false;
    /// Whether a run that its GPU refuses is to be queued again, rather than end in an error.
    bool may_put_back = false;
};

/// Why a run was queued again.
enum class Refusal { none, no_memory, busy };

struct WorkerReport {
    Refusal refusal = Refusal::none;
    /// Whether the worker exits after this run.
    bool leaves = false;
    /// The peak GPU memory of a run that trained to its end on a GPU, and otherwise 0.
    std::uint64_t peak_bytes = 0;
    /// The share of the run's time, from the first update on, that went on training rather than on measuring and
    /// writing.
    double busy_share = 0;
};

} // namespace eigenscope::spec
