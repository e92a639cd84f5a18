#pragma once

#include <array>
#include <cstdint>

// What a queue and its worker send each other, a packet each. The two programs are of one build.
namespace eigenscope::spec {

struct WorkerOrder {
    /// Ends with a zero byte.
    std::array<char, 64> run_id{};
    /// Whether other runs of the queue may be on its device, so that running out of memory is no fault of its own.
    bool shares_device = false;
    /// Whether a run that its GPU refuses is to be queued again, rather than end in an error.
    bool may_put_back = false;
};

/// Why a run was queued again.
enum class Refusal { none, no_memory, busy };

struct WorkerReport {
    Refusal refusal = Refusal::none;
    /// The worker takes no further run.
    bool leaves = false;
    /// Of a run that trained to its end on a GPU; otherwise 0.
    std::uint64_t peak_bytes = 0;
    /// The share of its time from the first update on in which it trained, rather than measured and wrote.
    double busy_share = 0;
};

} // namespace eigenscope::spec
