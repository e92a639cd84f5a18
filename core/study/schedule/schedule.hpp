#pragma once

#include "core/study/plan/plan.hpp"

#include <functional>

namespace eigenscope::study {

/// The run as the workspace has it, or null.
using RunLookup = std::function<const store::RunRecord*(const std::string& id)>;

/// What a study asks for, given what has finished. It asks for more as choices are made and runs fail.
struct Schedule {
    store::StudyRecord record;
    /// In the order to run them, finished ones included.
    std::vector<store::RunRecord> wanted;
    /// Stand-ins for the runs that will follow the choices still open.
    std::vector<store::RunRecord> later;
    /// Finished runs whose weights the study does not keep and no probe is waiting for.
    std::vector<std::string> prunable;
};

/// `earlier` is the study as the workspace has it; its settled choices stand.
Schedule make_schedule(const Plan& plan, const std::optional<store::StudyRecord>& earlier, const RunLookup& stored);

/// The value of [storage] `weights` that holds for a run. One that has finished keeps at least what it was trained to.
std::string kept_weights_of(const store::RunRecord& run, const std::string& asked);

/// Whether the study asks something of a chosen run that takes its weights, which trials must then keep.
bool analyses_weights(const StudyFile& study);

/// Whether `wanted` asks for a split, a probe or a retrained head that `stored` was not set up for.
bool needs_evaluation(const store::RunRecord& stored, const store::RunRecord& wanted);

} // namespace eigenscope::study
