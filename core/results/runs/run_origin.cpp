#include "core/results/runs/run_origin.hpp"

#include "core/results/wording/lists.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace eigenscope::results {

using ChosenOn = store::RunOrigin::ChosenOn;

bool may_be_chosen_on_evaluation_rows(const store::RunRecord& run) {
    const ChosenOn rows = run.origin.chosen_on;
    return (rows == ChosenOn::evaluation_rows || rows == ChosenOn::unknown_rows) &&
           run.scores.contains(spec::eval_split);
}

std::string selection_bias_note(const Contents& contents, const store::StudyRecord& study,
                                const std::optional<std::set<std::string>>& runs) {
    std::vector<std::string> certain;
    std::vector<std::string> possible;
    for (const store::StudyRun& entry : study.runs) {
        const store::RunRecord& run = *contents.run(entry.id).record;
        if ((!runs || runs->contains(entry.id)) && may_be_chosen_on_evaluation_rows(run)) {
            (run.origin.chosen_on == ChosenOn::evaluation_rows ? certain : possible).push_back(entry.series);
        }
    }
    std::string note;
    if (!certain.empty()) {
        note += fmt::format(" The checkpoints of {} were chosen on the evaluation rows, so their scores on those rows "
                            "are optimistically biased.",
                            listed(certain, "and"));
    }
    if (!possible.empty()) {
        note += fmt::format(" The checkpoints of {} were chosen by another program. If they were chosen on the "
                            "evaluation rows, their scores on those rows are optimistically biased.",
                            listed(possible, "and"));
    }
    return note;
}

} // namespace eigenscope::results
