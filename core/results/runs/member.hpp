#pragma once

#include "core/results/runs/contents.hpp"
#include "core/store/scoring.hpp"

namespace eigenscope::results {

/// A run as one study sees it. The study's metric, threshold and probe rows hold, whatever the run was launched with.
/// It points into a Contents.
struct Member {
    const StoredRun& stored;
    const store::Condition& condition;

    const store::RunRecord& run() const { return *stored.record; }
    const analysis::TaskKind& kind() const { return store::kind_of(run().configuration.task); }
    /// A copy of the record whose metric and `failed` are the study's.
    store::RunRecord judged() const { return condition.judged(run()); }
    bool has_failed() const { return run().status == store::Status::finished && condition.has_failed(run()); }

    /// Whether it was scored on the study's rows of that name.
    bool has_split(const spec::SplitName& split) const;
    /// Those that it has of that split, or of "train", with the other columns that the study's data has now. Throws
    /// InputError if it has no such split.
    store::RowsRef rows(const spec::SplitName& split) const;
    /// The task's metric, except that on a further split that has no positive class, accuracy stands for F1.
    std::string metric(const spec::SplitName& split = spec::eval_split) const;
    /// That metric if it is in per cent, and otherwise its kind's default, so that tasks can be summed up.
    std::string per_cent_metric() const;
    /// By the task's metric, with per cent as a fraction. NaN until it has finished.
    double score(const spec::SplitName& split = spec::eval_split) const;
    /// How many rows of the split the study takes spectra on; 0 if it does not say.
    std::size_t probe_rows(const spec::SplitName& split) const;
};

inline Member member_of(const Contents& contents, const store::StudyRecord& study, const store::StudyRun& entry) {
    return {contents.run(entry.id), study.conditions[entry.condition]};
}

} // namespace eigenscope::results
