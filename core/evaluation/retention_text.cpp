#include "core/evaluation/retention_text.hpp"

#include "core/base/strings.hpp"
#include "core/evaluation/retention.hpp"

namespace eigenscope::evaluation {

std::string retention_text(const store::RunRecord& run) {
    std::vector<std::string> changes;
    for (const store::ValueKey& key : retention_keys(run, {})) {
        const store::Scores before = stored_retention(run, key.set, 0);
        const store::Scores after = stored_retention(run, key.set, store::last_step);
        if (before.contains(key.quantity) && after.contains(key.quantity)) {
            const analysis::QuantityInfo& metric = analysis::find_metric(key.quantity);
            changes.push_back(fmt::format("{} {} → {}", key.set, metric.score_text(before.at(key.quantity)),
                                          metric.score_text(after.at(key.quantity))));
        }
    }
    return join(changes);
}

} // namespace eigenscope::evaluation
