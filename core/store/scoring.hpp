#pragma once

#include "core/analysis/tasks/task_kind.hpp"
#include "core/store/snapshot.hpp"
#include "core/store/workspace.hpp"

// Computes a run's scores from its rows and logits, according to its kind of task.
namespace eigenscope::store {

const analysis::TaskKind& kind_of(const TaskSettings& task);

/// Throws InputError for a label that does not fit the names.
spec::Labels labels_of(const analysis::TaskKind& kind, const std::vector<Row>& rows,
                       const std::vector<std::string>& names);

/// The labels of some rows that were read from `file`. Throws InputError, naming the file, if they do not fit the
/// names.
spec::Labels labels_in(const std::filesystem::path& file, const analysis::TaskKind& kind, const std::vector<Row>& rows,
                       const std::vector<std::string>& names);

/// Scores one split. The constructor's arguments must outlive it.
class Scorer {
public:
    Scorer(const analysis::TaskKind& kind, const Split& split);
    Scorer(const TaskSettings& task, const spec::SplitName& split) : Scorer(kind_of(task), task.splits.at(split)) {}

    spec::Labels predict(const Matrix& logits) const { return kind_.predict(logits, labelling_); }
    Scores scores(const spec::Labels& labels, const spec::Labels& predictions) const;
    Scores scores(const spec::Labels& labels, const Matrix& logits) const { return scores(labels, predict(logits)); }
    double loss(const spec::Labels& labels, const Matrix& logits) const;
    /// The scores of a model that learnt the distribution of the training labels and ignored the text.
    Scores trivial_scores(const Workspace& workspace, const TaskSettings& task, const spec::Labels& labels) const;

private:
    const analysis::TaskKind& kind_;
    analysis::Labelling labelling_;
};

/// Names the set's logits, and fills in its predictions from them.
void add_predictions(EmbeddingSet& set, const TaskSettings& task, const Split& split);

} // namespace eigenscope::store
