#pragma once

#include <array>
#include <cstdint>

// What a queue and its worker send each other, a packet each. The two programs are of one build.
namespace eigenscope::spec {

struct WorkerOrder {
    /// Ends with a zero byte.
    std::array<char, 64> run_id{};
    /// Whether other runs may be on its device, so that running out of memory is no fault of its own.
    bool shares_device = false;
};

struct WorkerReport {
    /// The run is queued again, as it did not fit beside the others.
    bool crowded_out = false;
    /// The worker takes no further run.
    bool leaves = false;
    /// Of a run that trained to its end on a GPU; otherwise 0.
    std::uint64_t peak_bytes = 0;
};

} // namespace eigenscope::spec
