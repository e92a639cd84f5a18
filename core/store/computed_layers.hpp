#pragma once

// Vectors that a run did not store, and that the engine can compute from its weights into the workspace's cache.

#include "core/base/progress.hpp"
#include "core/spec/splits.hpp"
#include "core/store/workspace.hpp"

namespace eigenscope::store {

/// Every layer's vectors of one split, at a run's first or last step.
struct ComputedLayers {
    std::string run;
    int step = 0;
    spec::SplitName split;

    /// The file has the format of a snapshot.
    std::filesystem::path path_in(const Workspace& workspace) const {
        return workspace.cache_folder() / "layers" / fmt::format("{}-{}-{}.h5", run, step, file_name_for(split));
    }

    bool operator==(const ComputedLayers&) const = default;
};

/// Makes the file of those layers exist, or throws InputError with the reason why it cannot.
using LayerProvider = std::function<void(const ComputedLayers&, const Progress&)>;

} // namespace eigenscope::store
