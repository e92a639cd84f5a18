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
    /// The share of the variance that each axis explains, as in analysis::Projected.
    std::array<double, 2> explained{};
};

/// The note starts with a comma, to follow the number of rows.
inline FinishedMap finished_map(analysis::Projected projected) {
    return {std::move(projected.points), projected.short_note.empty() ? "" : ", " + projected.short_note,
            projected.explained};
}

/// Everything that determines a map.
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

    /// Waits if another thread is computing the same map. A damaged file is recomputed, and a file from a later release
    /// throws InputError. If the folder cannot be written, the map is returned without being cached.
    FinishedMap get(const MapInput& input, const Progress& progress, const std::function<FinishedMap()>& compute);

private:
    class Claim;

    std::filesystem::path folder_;
    std::mutex mutex_;
    std::condition_variable_any released_;
    std::set<std::string> claimed_;
};

} // namespace eigenscope::results
