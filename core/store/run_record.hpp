#pragma once

#include "core/store/run_origin.hpp"
#include "core/store/run_outcome.hpp"
#include "core/store/run_plan.hpp"
#include "core/store/run_state.hpp"

namespace eigenscope::store {

/// Where a run's results come from. The planner and the engine both add to it.
struct RunProvenance {
    RunOrigin origin;
    /// Versions, model revision, data hashes, device, host and times.
    std::map<std::string, std::string> provenance;
    /// The names of the checkpoint's tensors, under "loaded", "ignored" and "initialised".
    std::map<std::string, std::vector<std::string>> load_report;
    /// What the user should know, such as that a new head was made.
    std::vector<std::string> notes;

    bool is_trained_here() const { return origin.kind == RunOrigin::Kind::trained; }
    bool is_recorded() const { return origin.kind == RunOrigin::Kind::recorded; }
    bool is_opened() const { return origin.kind == RunOrigin::Kind::opened; }
    /// Returns the key's value in `provenance`, or an empty string.
    std::string noted(const std::string& key) const { return provenance.contains(key) ? provenance.at(key) : ""; }
};

/// All of run.json. Code that needs only one part takes that base struct.
struct RunRecord : RunPlan, RunState, RunOutcome, RunProvenance {
    /// Whether the run learnt nothing on the judged split, by the rule for its kind of task.
    bool fails_by(const std::string& metric, std::optional<double> threshold) const;
    /// Why the run is `failed`, such as "no better than the majority class".
    std::string failure_text() const;
};

/// Returns the text of run.json.
std::string to_json_text(const RunRecord& run);
/// Returns a JSON list of runs, each with the result of `RunFolder::damage` under "damage".
std::string to_json_text(const std::vector<std::pair<RunRecord, std::vector<std::string>>>& runs);

} // namespace eigenscope::store
