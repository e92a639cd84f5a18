#pragma once

#include "core/analysis/measures/measures.hpp"
#include "core/results/seeds.hpp"
#include "core/results/snapshot_cache.hpp"

#include <functional>
#include <string>
#include <vector>

namespace eigenscope::results {

/// Something that a curve can show over the steps.
struct Quantity {
    enum class Origin { update, evaluation, probe_rows, training_batches };

    std::string key;
    std::string title;
    std::string meaning;
    Origin origin;
    /// Reads it from a run's events. Empty for the measures of the probe rows, which come from snapshots.
    std::function<Trace(const store::History&, const store::RunRecord&, const std::string& split)> read;
};

/// In the order of menus.
const std::vector<Quantity>& quantities();
/// Throws InputError, naming the nearest key, if there is no such quantity.
const Quantity& find_quantity(std::string_view key);

} // namespace eigenscope::results
