#pragma once

#include "core/store/run_record.hpp"

// Runs that another program trains, and hands over through `eigenscope record`. The workspace has no weights of theirs,
// their settings may have any names, and no study's file lists them.
namespace eigenscope::store {

/// In such a run's provenance: what trained it.
inline const std::string recorded_by = "recorded_by";
/// In its provenance too: its place among the recordings of one model, rows, method, settings and seed, from 1.
inline const std::string recording_attempt = "attempt";
/// And the id of the first of those.
inline const std::string first_attempt = "first_attempt";

/// Where another program kept the best of its checkpoints: the rows that it chose on, "eval", "other" or "unknown".
inline const std::string chosen_on = "chosen_on";
/// "train" where the program had no evaluation rows, so that training rows stand in for them.
inline const std::string probed_rows = "probed_rows";

/// From its provenance; empty if that does not say.
inline std::string noted(const RunOrigin& run, const std::string& key) {
    return run.provenance.contains(key) ? run.provenance.at(key) : "";
}

inline bool is_recorded(const RunOrigin& run) {
    return run.provenance.contains(recorded_by);
}

/// Whether two runs of one model's name started from the same weights, as far as both know theirs. A commit of the hub
/// tells too, since another program may not have fetched all the files that a study's hash covers.
inline bool may_share_weights(const RunRecord& first, const RunRecord& second) {
    const auto& [one, other] = std::tie(first.configuration.model.hash, second.configuration.model.hash);
    const std::string revision = noted(first, "model_revision");
    return one.empty() || other.empty() || one == other ||
           (!revision.empty() && revision == noted(second, "model_revision"));
}

/// Whether two runs have one model's name, and train and are scored on the very same rows. A recorded run that did not
/// give its training rows shares them with no other.
inline bool on_same_rows(const RunPlan& first, const RunPlan& second) {
    const auto scored = [](const RunPlan& run) {
        const Split& split = run.configuration.task.splits.at(spec::eval_split);
        return std::pair(split.rows.hash, split.positive < 0 ? "" : split.label_names.at(split.positive));
    };
    const auto& [one, other] = std::tie(first.configuration, second.configuration);
    return one.task.splits.contains(spec::eval_split) && other.task.splits.contains(spec::eval_split) &&
           one.task.kind == other.task.kind && one.task.train == other.task.train &&
           (!one.task.train.hash.empty() || first.id == second.id) && scored(first) == scored(second) &&
           one.model.layers == other.model.layers && one.model.hidden_size == other.model.hidden_size &&
           std::filesystem::path(one.model.name + '/').lexically_normal() ==
               std::filesystem::path(other.model.name + '/').lexically_normal();
}

} // namespace eigenscope::store
