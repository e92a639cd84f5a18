#pragma once

#include "core/study/plan/plan.hpp"

#include <functional>

namespace eigenscope::study {

/// Returns the run as it is stored in the workspace, or null.
using RunLookup = std::function<const store::RunRecord*(const std::string& id)>;

/// What a study asks for, given what has finished. It asks for more as choices are made and runs fail.
struct Schedule {
    store::StudyRecord record;
    /// The runs in the order to run them, finished ones included.
    std::vector<store::RunRecord> wanted;
    /// Placeholders for the runs that will follow once the open choices are made.
    std::vector<store::RunRecord> later;
    /// Finished runs whose weights the study does not keep and no probe is waiting for.
    std::vector<std::string> prunable;
};

/// `earlier` is the study as the workspace has it; its settled choices stand. A finished run that lacks the general set
/// is scored on it only if `workspace` still has its weights, since that alone is no reason to train it again.
Schedule make_schedule(const Plan& plan, const std::optional<store::StudyRecord>& earlier, const RunLookup& stored,
                       const std::filesystem::path& workspace);

/// Returns the value of [storage] `weights` that applies to a run. A finished run keeps at least the weights that its
/// original setting kept.
std::string kept_weights_of(const store::RunRecord& run, const std::string& asked);

/// Whether the study has an analysis that needs a chosen run's weights. Trials must then keep theirs until the choice.
bool analyses_weights(const Plan& plan);

/// Whether `wanted` asks for a split, a retention task or a retrained head that `stored` was not set up for.
bool needs_evaluation(const store::RunRecord& stored, const store::RunRecord& wanted);

} // namespace eigenscope::study
