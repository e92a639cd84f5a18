#pragma once

#include "core/base/process.hpp"
#include "core/base/socket.hpp"
#include "core/spec/worker_messages.hpp"

#include <memory>

namespace eigenscope::launch {

/// Takes a lock that all of this machine's users and workspaces share. It needs no file, and is released with the last
/// process that has its descriptor. Returns null if another process holds it.
std::shared_ptr<Socket> try_lock_machine_wide(const std::string& name);

/// An engine process that trains one run after another. It outlives this object only until its current run has ended.
class Worker {
public:
    explicit Worker(Command command);

    /// Sends the order, with the run's id filled in.
    void order(const std::string& run, spec::WorkerOrder order);
    /// The id of the current run; empty while the worker is idle.
    const std::string& run() const { return run_; }
    /// Returns the report if the current run has ended, which makes the worker idle.
    std::optional<spec::WorkerReport> take_report();
    /// Lets the worker exit once it is idle.
    void dismiss() { channel_.reset(); }
    bool is_dismissed() const { return !channel_; }
    const Process& process() const { return *process_; }

private:
    std::unique_ptr<Socket> channel_;
    std::optional<Process> process_;
    std::string run_;
};

} // namespace eigenscope::launch
