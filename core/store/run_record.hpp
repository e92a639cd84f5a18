#pragma once

#include "core/store/run_outcome.hpp"
#include "core/store/run_plan.hpp"
#include "core/store/run_state.hpp"

namespace eigenscope::store {

/// Where a run's results come from. The planner and the engine both add to it.
struct RunOrigin {
    /// Versions, model revision, data hashes, device, host and times.
    std::map<std::string, std::string> provenance;
    /// The checkpoint's tensors under "loaded", "ignored" and "initialised".
    std::map<std::string, std::vector<std::string>> load_report;
    /// What the user should know, such as that a new head was made.
    std::vector<std::string> notes;
};

/// All of run.json. What needs one part takes that part.
struct RunRecord : RunPlan, RunState, RunOutcome, RunOrigin {
    /// Whether it learnt nothing, by the rule of its kind of task on the judged split.
    bool fails_by(const std::string& metric, std::optional<double> threshold) const;
    /// Why it is `failed`: "no better than the majority class".
    std::string failure_text() const;
};

/// As in run.json.
std::string to_json_text(const RunRecord& run);
/// A list of them, each with what `RunFolder::damage` found under "damage".
std::string to_json_text(const std::vector<std::pair<RunRecord, std::vector<std::string>>>& runs);

} // namespace eigenscope::store
