#pragma once

#include "core/run/run_context.hpp"
#include "core/store/cached.hpp"
#include "core/store/checkpoint.hpp"
#include "core/train/trainer.hpp"

namespace eigenscope::run {

/// Caches a method's targets in the worker's memory, and in the workspace's cache for other workers.
class WorkspaceTargets : public train::TargetCache {
public:
    explicit WorkspaceTargets(const RunContext& context) : context_(context) {}

    std::optional<train::Targets> find(const std::string& key) override {
        if (const auto* kept = context_.worker_cache.find<train::Targets>(path_of(key))) {
            return *kept;
        }
        train::Targets targets;
        const bool found = store::read_cached(path_of(key), [&] {
            const store::CheckpointReader file(path_of(key));
            targets.values = file.matrix("values");
            float seconds = 0;
            file.read("seconds", {&seconds, 1});
            targets.seconds = seconds;
        });
        return found ? std::optional(std::move(targets)) : std::nullopt;
    }

    void keep(const std::string& key, const train::Targets& targets) override {
        context_.worker_cache.keep(path_of(key), targets, sizeof(float) * targets.values.values.size());
        store::write_checkpoint(path_of(key), {}, [&](spec::TensorSink& file) {
            const auto seconds = static_cast<float>(targets.seconds);
            store::write_tensor(file, "values", targets.values);
            file.write("seconds", {1}, {&seconds, 1});
        });
    }

private:
    std::filesystem::path path_of(const std::string& key) const {
        return context_.cache_path("targets", context_.configuration.task.train.hash + key);
    }

    const RunContext& context_;
};

} // namespace eigenscope::run
