#pragma once

#include "core/base/process.hpp"
#include "core/store/workspace.hpp"

#include <map>

namespace eigenscope::launch {

/// How many engines may run at once.
struct Capacity {
    /// One engine each. With none, the CPU's cores are divided between `cpu_jobs` engines.
    int gpus = 0;
    int cpu_jobs = 1;
};

/// Has the engine load a model as a run would, and returns the number of GPUs. Throws InputError if it cannot.
int inspect_with_engine(const std::filesystem::path& engine, const std::vector<std::string>& arguments);

/// Puts the cause into the run of an engine that ended without doing so itself.
void record_crash(const store::Workspace& workspace, const std::string& id, Exit exit);

/// The engines that this process started. Their slots are locks in the workspace, so that all queues on one machine
/// share its capacity, and an engine that outlives its queue keeps its slot.
class EnginePool {
public:
    EnginePool(store::Workspace workspace, std::filesystem::path engine, Capacity capacity);
    /// Has the engines checkpoint and end, and waits for them.
    ~EnginePool();
    EnginePool(const EnginePool&) = delete;
    EnginePool& operator=(const EnginePool&) = delete;

    /// Whether its bias-only run is still to end.
    bool must_wait(const store::RunRecord& run) const;
    /// False if no slot is free.
    bool try_start(const store::RunRecord& run);
    bool has(const std::string& id) const { return engines_.contains(id); }
    bool empty() const { return engines_.empty(); }
    /// Collects the engines that have ended, and records a crash in its run. Returns whether there were any.
    bool reap();

private:
    store::Workspace workspace_;
    std::filesystem::path engine_;
    Capacity capacity_;
    std::map<std::string, Process> engines_;
};

} // namespace eigenscope::launch
