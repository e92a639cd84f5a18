#pragma once

#include "core/store/run_record.hpp"

// Runs that another program trains, and hands over through `eigenscope record`. The workspace does not have their
// weights, their settings may have any names, and no study's file lists them.
namespace eigenscope::store {

/// Provenance key for the program that trained the run.
inline const std::string recorded_by = "recorded_by";
/// Provenance key for the run's number, from 1, among the recordings with the same model, rows, method, settings and
/// seed.
inline const std::string recording_attempt = "attempt";
/// Provenance key for the id of the first recording with the same model, rows, method, settings and seed.
inline const std::string first_attempt = "first_attempt";

/// Provenance key for the rows on which the program chose its best checkpoint: "eval", "other" or "unknown".
inline const std::string chosen_on = "chosen_on";
/// Provenance key that is "train" if the program had no evaluation rows, so that training rows were used instead.
inline const std::string probed_rows = "probed_rows";

/// Returns the key's value in the run's provenance, or an empty string.
inline std::string noted(const RunOrigin& run, const std::string& key) {
    return run.provenance.contains(key) ? run.provenance.at(key) : "";
}

inline bool is_recorded(const RunOrigin& run) {
    return run.provenance.contains(recorded_by);
}

/// Whether two runs with the same model name may have started from the same weights. An unknown hash counts as a match.
/// So does the same hub commit, since another program may not have fetched all the files that a study's hash covers.
inline bool may_share_weights(const RunRecord& first, const RunRecord& second) {
    const auto& [one, other] = std::tie(first.configuration.model.hash, second.configuration.model.hash);
    const std::string revision = noted(first, "model_revision");
    return one.empty() || other.empty() || one == other ||
           (!revision.empty() && revision == noted(second, "model_revision"));
}

/// Whether two runs have the same model name, training rows and evaluation rows. A recorded run that did not give its
/// training rows shares them with no other.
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
