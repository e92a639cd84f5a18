#pragma once

#include "core/results/runs/contents.hpp"
#include "core/store/recorded.hpp"

#include <set>

// Checks and caveats for runs that the engine did not train.
namespace eigenscope::results {

/// Whether another program may have chosen the run's checkpoint on the rows that the run is scored on.
bool may_be_chosen_on_evaluation_rows(const store::RunRecord& run);

/// Whether the run ends at its best checkpoint, chosen here or by another program. Its seeds may then end at different
/// steps.
inline bool ends_at_best_step(const store::RunRecord& run) {
    return run.best_step > 0 || run.origin.chosen_on != store::RunOrigin::ChosenOn::nothing;
}

/// Sentences that name the series whose checkpoints were, or may have been, chosen on the evaluation rows. Each begins
/// with a space. Only `runs` are considered, or by default all the study's runs.
std::string selection_bias_note(const Contents& contents, const store::StudyRecord& study,
                                const std::optional<std::set<std::string>>& runs = {});

} // namespace eigenscope::results
