#pragma once

#include "core/store/run_record.hpp"

// Runs that another program trains, and hands over through `eigenscope record`. The workspace does not have their
// weights, their settings may have any names, and no study's file lists them.
namespace eigenscope::store {

/// Whether two runs with the same model name may have started from the same weights. An unknown hash counts as a match.
/// So does the same hub commit, since another program may not have fetched all the files that a study's hash covers.
inline bool may_share_weights(const RunRecord& first, const RunRecord& second) {
    const auto& [one, other] = std::tie(first.configuration.model.hash, second.configuration.model.hash);
    const std::string revision = first.noted("model_revision");
    return one.empty() || other.empty() || one == other ||
           (!revision.empty() && revision == second.noted("model_revision"));
}

/// Whether two runs have the same model name, training rows and evaluation rows. A recorded run that did not give its
/// training rows shares them with no other.
inline bool on_same_rows(const RunPlan& first, const RunPlan& second) {
    const auto scored = [](const RunPlan& run) {
        const Split& split = run.configuration.task.splits.at(spec::eval_split);
        return std::pair(split.rows.hash + split.documents.hash,
                         split.positive < 0 ? "" : split.label_names.at(split.positive));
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
