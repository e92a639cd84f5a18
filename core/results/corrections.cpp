#include "core/results/corrections.hpp"

#include "core/base/error.hpp"
#include "core/store/scoring.hpp"

namespace eigenscope::results {

store::RunRecord corrected(const store::Workspace& workspace, store::RunRecord run) {
    const store::TaskSettings& task = run.configuration.task;
    if (!run.failed || !run.files.empty()) {
        return run;
    }
    try {
        for (auto& [name, scores] : run.majority_scores) {
            const store::Split& split = task.splits.at(name);
            const auto labels =
                store::labels_of(store::kind_of(task), workspace.read_rows(split.rows), split.label_names);
            scores = store::Scorer(task, name).trivial_scores(workspace, task, labels);
        }
    } catch (const InputError&) {
        // Whatever shows the rows names their damage.
        return run;
    }
    run.failed = run.fails_by(task.metric, task.failure_threshold);
    return run;
}

} // namespace eigenscope::results
