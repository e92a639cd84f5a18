#pragma once

#include "core/base/process.hpp"
#include "core/base/socket.hpp"
#include "core/spec/worker_messages.hpp"

#include <memory>

namespace eigenscope::launch {

/// A lock for all of this machine's users and workspaces, which needs no file and dies with the last process that has
/// its descriptor. Null if another holds it.
std::shared_ptr<Socket> try_lock_machine_wide(const std::string& name);

/// An engine that takes run after run. It outlives this object only until its present run has ended.
class Worker {
public:
    explicit Worker(Command command);

    /// Fills in the id.
    void order(const std::string& run, spec::WorkerOrder order);
    /// Empty while it is idle.
    const std::string& run() const { return run_; }
    /// Makes it idle if its run has ended.
    std::optional<spec::WorkerReport> take_report();
    /// Lets it end once it is idle.
    void dismiss() { channel_.reset(); }
    bool is_dismissed() const { return !channel_; }
    const Process& process() const { return *process_; }

private:
    std::unique_ptr<Socket> channel_;
    std::optional<Process> process_;
    std::string run_;
};

} // namespace eigenscope::launch
