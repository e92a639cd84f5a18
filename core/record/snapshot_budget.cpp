#include "core/record/snapshot_budget.hpp"

#include "core/evaluation/retention.hpp"
#include "core/spec/storage.hpp"

#include <algorithm>
#include <numeric>

namespace eigenscope::record {
namespace {

/// Training on a row costs about three forward passes, and encoding it costs one.
constexpr double passes_to_train = 3;
/// Keeps the overhead under 5%, allowing for the spectra and for adapters, which train in about two passes a row.
constexpr double share_of_training = 0.03;
constexpr int fewest_snapshots = 3;
constexpr int most_snapshots = 10;
constexpr double most_checks = 9;

double stated_number(const spec::Values& settings, std::string_view name, double fallback) {
    const auto found = settings.find(name);
    return found == settings.end() ? fallback : parse_number(spec::value_text(found->second)).value_or(fallback);
}

/// What it costs to embed each request's texts once, as a number of the program's own rows.
std::vector<double> costs_in_rows(const Start& start, const std::vector<TextRequest>& requests) {
    const auto& rows = start.train.rows.empty() ? start.eval.rows : start.train.rows;
    const auto longest = static_cast<int>(stated_number(start.training, "longest_row", 512));
    double own_tokens = 0;
    for (const store::Row& row : rows) {
        own_tokens += evaluation::approximate_tokens(row.text.size() + row.text_pair.value_or("").size(), longest);
    }
    std::vector<double> costs;
    for (const TextRequest& request : requests) {
        double tokens = 0;
        for (std::size_t text = 0; text < request.texts.size(); ++text) {
            const std::size_t second = text < request.text_pairs.size() ? request.text_pairs[text].size() : 0;
            tokens += evaluation::approximate_tokens(request.texts[text].size() + second, request.max_length);
        }
        costs.push_back(tokens / own_tokens * static_cast<double>(rows.size()));
    }
    return costs;
}

/// Gives each request its steps, and returns what they cost in rows. The first and the last step are always scored.
/// Steps between them may take half of what is then left of `spare`, and the general set is served first.
double plan_retention(const Start& start, std::vector<TextRequest>& requests, double spare) {
    const std::vector<double> costs = costs_in_rows(start, requests);
    double spent = 2 * std::reduce(costs.begin(), costs.end());
    double left = std::max(0.0, spare - spent) / 2;
    for (const bool general : {true, false}) {
        for (std::size_t index = 0; index < requests.size(); ++index) {
            TextRequest& request = requests[index];
            if ((request.set == store::general_set) != general) {
                continue;
            }
            const auto affordable = static_cast<std::int64_t>(std::clamp(left / costs[index], 0.0, most_checks));
            const std::int64_t checks = request.is_probed ? 0 : start.retention_checks.value_or(affordable);
            request.steps = spec::retention_schedule({{"retention_checks", checks}}, 1, 1, 0, start.total_steps);
            left -= costs[index] * static_cast<double>(request.steps.size());
            spent += costs[index] * static_cast<double>(request.steps.size());
            request.steps.insert(request.steps.begin(), 0);
        }
    }
    return spent;
}

} // namespace

SnapshotPlan plan_snapshots(const Start& start, std::size_t probe_rows, std::vector<TextRequest> retention) {
    const auto probe = static_cast<double>(probe_rows);
    const auto rest = static_cast<double>(start.eval.rows.size() - probe_rows);
    const double trained_rows = start.total_steps * stated_number(start.training, "batch_size", 16);
    // Number of rows that may still be encoded, after the probe rows at step 0 and the other rows at the last step.
    double budget = share_of_training * passes_to_train * trained_rows - probe - rest;
    const auto fewest = static_cast<double>(start.snapshots.value_or(fewest_snapshots));
    budget -= plan_retention(start, retention, budget - fewest * probe);
    int count = static_cast<int>(std::clamp<double>(budget / probe, fewest_snapshots, most_snapshots));
    // The engine takes a snapshot at the end of each epoch, and recorded snapshots should fall on the same steps.
    if (const double epochs = stated_number(start.training, "epochs", 1); epochs >= 1 && epochs <= count) {
        count -= count % static_cast<int>(epochs);
    }
    const auto wanted = start.snapshots.value_or(count);
    SnapshotPlan plan{spec::snapshot_schedule({{"snapshots", wanted}}, 1, start.total_steps),
                      budget - static_cast<double>(wanted) * probe >= rest, std::move(retention)};
    plan.steps.pop_back();
    plan.steps.insert(plan.steps.begin(), 0);
    return plan;
}

} // namespace eigenscope::record
