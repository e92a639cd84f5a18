#pragma once

#include "core/analysis/projection/projection.hpp"

#include <condition_variable>
#include <filesystem>
#include <functional>
#include <mutex>
#include <set>

namespace eigenscope::results {

struct FinishedMap {
    analysis::Map points;
    std::string note;
    /// Of PCA's axes.
    std::array<double, 2> explained{};
};

/// All that a map follows from.
struct MapInput {
    const Matrix& vectors;
    const analysis::Map& start;
    std::string settings;
};

/// Keeps maps in files that are named by their input, so that runs share the pre-trained model's map, and a workspace
/// keeps its maps when it is copied. Safe to use from any thread.
class MapCache {
public:
    explicit MapCache(std::filesystem::path folder) : folder_(std::move(folder)) {}

    /// Waits for another thread that is computing the same map. A damaged file is computed again, and one of a later
    /// release is an InputError. Where the folder cannot be written, maps are just not kept.
    FinishedMap get(const MapInput& input, const Progress& progress, const std::function<FinishedMap()>& compute);

private:
    class Claim;

    std::filesystem::path folder_;
    std::mutex mutex_;
    std::condition_variable_any released_;
    std::set<std::string> claimed_;
};

} // namespace eigenscope::results
