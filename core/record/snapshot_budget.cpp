#include "core/record/snapshot_budget.hpp"

#include "core/spec/storage.hpp"

#include <algorithm>

namespace eigenscope::record {
namespace {

/// Training on a row costs about three forward passes, and encoding it costs one.
constexpr double passes_to_train = 3;
/// Keeps the overhead under 5%, allowing for the spectra and for adapters, which train in about two passes a row.
constexpr double share_of_training = 0.03;
constexpr int fewest_snapshots = 3;
constexpr int most_snapshots = 10;

double stated_number(const spec::Values& settings, std::string_view name, double fallback) {
    const auto found = settings.find(name);
    return found == settings.end() ? fallback : parse_number(spec::value_text(found->second)).value_or(fallback);
}

} // namespace

SnapshotPlan plan_snapshots(const Start& start, std::size_t probe_rows) {
    const auto probe = static_cast<double>(probe_rows);
    const auto rest = static_cast<double>(start.eval.rows.size() - probe_rows);
    const double trained_rows = start.total_steps * stated_number(start.training, "batch_size", 16);
    // Number of rows that may still be encoded, after the probe rows at step 0 and the other rows at the last step.
    const double budget = share_of_training * passes_to_train * trained_rows - probe - rest;
    int count = static_cast<int>(std::clamp<double>(budget / probe, fewest_snapshots, most_snapshots));
    // The engine takes a snapshot at the end of each epoch, and recorded snapshots should fall on the same steps.
    if (const double epochs = stated_number(start.training, "epochs", 1); epochs >= 1 && epochs <= count) {
        count -= count % static_cast<int>(epochs);
    }
    const auto wanted = start.snapshots.value_or(count);
    SnapshotPlan plan{spec::snapshot_schedule({{"snapshots", wanted}}, 1, start.total_steps),
                      budget - static_cast<double>(wanted) * probe >= rest};
    plan.steps.pop_back();
    plan.steps.insert(plan.steps.begin(), 0);
    return plan;
}

} // namespace eigenscope::record
