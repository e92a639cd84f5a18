#pragma once

#include "core/results/runs/contents.hpp"
#include "core/store/scoring.hpp"

namespace eigenscope::results {

/// A run as a member of one study. The study's metric, threshold and probe rows override those that the run was
/// launched with. It refers into a Contents, which must outlive it.
struct Member {
    const StoredRun& stored;
    const store::Condition& condition;

    const store::RunRecord& run() const { return *stored.record; }
    const analysis::TaskKind& kind() const { return store::kind_of(run().configuration.task); }
    /// A copy of the record whose metric and `failed` are the study's.
    store::RunRecord judged() const { return condition.judged(run()); }
    bool has_failed() const { return run().status == store::Status::finished && condition.has_failed(run()); }

    /// Whether the run has this split, with the same rows as the study.
    bool has_split(const spec::SplitName& split) const;
    /// The run's rows of that split or of "train", with the extra columns that the study's data has now. Throws
    /// InputError if the run has no such split.
    store::RowsRef rows(const spec::SplitName& split) const;
    /// The task's metric, except that accuracy replaces F1 on a further split that has no positive class.
    std::string metric(const spec::SplitName& split = spec::eval_split) const;
    /// The task's metric if it is in per cent, and otherwise the default metric of its kind, so that tasks can be
    /// averaged.
    std::string per_cent_metric() const;
    /// The score by the task's metric, as a fraction rather than in per cent. It is NaN until the run has finished.
    double score(const spec::SplitName& split = spec::eval_split) const;
    /// The number of rows of the split that the study computes spectra on, or 0 if the study does not say.
    std::size_t probe_rows(const spec::SplitName& split) const;
};

inline Member member_of(const Contents& contents, const store::StudyRecord& study, const store::StudyRun& entry) {
    return {contents.run(entry.id), study.conditions[entry.condition]};
}

} // namespace eigenscope::results
