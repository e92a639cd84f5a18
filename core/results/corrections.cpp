#include "core/results/corrections.hpp"

#include "core/analysis/stats/scores.hpp"
#include "core/base/error.hpp"
#include "core/store/majority.hpp"

#include <algorithm>

namespace eigenscope::results {

store::RunRecord corrected(const store::Workspace& workspace, store::RunRecord run) {
    const store::TaskSettings& task = run.configuration.task;
    if (!run.failed || !run.files.empty()) {
        return run;
    }
    try {
        for (auto& [name, scores] : run.majority_scores) {
            const store::Split& split = task.splits.at(name);
            std::vector<int> labels;
            for (const store::Row& row : workspace.read_rows(split.rows)) {
                labels.push_back(
                    static_cast<int>(std::ranges::find(split.label_names, row.label) - split.label_names.begin()));
            }
            const auto constant = analysis::score(
                labels, std::vector(labels.size(), store::majority_label(workspace, task, name, labels)),
                split.positive);
            std::ranges::for_each(analysis::metrics(),
                                  [&](const auto& metric) { scores[metric.name] = constant.*metric.field; });
        }
    } catch (const InputError&) {
        // Whatever shows the rows names their damage.
        return run;
    }
    run.failed = run.fails_by(task.metric, task.failure_threshold);
    return run;
}

} // namespace eigenscope::results
