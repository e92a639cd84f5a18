#pragma once

#include "core/results/runs/contents.hpp"
#include "core/store/recorded.hpp"

#include <set>

// What must be said of runs that the engine did not train.
namespace eigenscope::results {

/// Whether it stands for a file of File › Open embeddings.
bool is_opened_embeddings(const store::RunRecord& run);

/// Whether another program may have chosen its checkpoint on the rows that the run is scored on.
bool may_be_chosen_on_evaluation_rows(const store::RunRecord& run);

/// Whether it ends at the best of its checkpoints, here or in another program, so that seeds end at different steps.
inline bool ends_at_best_step(const store::RunRecord& run) {
    return run.best_step > 0 || !noted(run, store::chosen_on).empty();
}

/// Sentences, each after a space, that name the series whose scores are too high for that reason. It looks at `runs`,
/// or without them at all of the study's.
std::string flattery_note(const Contents& contents, const store::StudyRecord& study,
                          const std::optional<std::set<std::string>>& runs = {});

} // namespace eigenscope::results
