#include "core/store/scoring.hpp"

#include "core/base/concerning.hpp"

namespace eigenscope::store {

const analysis::TaskKind& kind_of(const TaskSettings& task) {
    return analysis::find_task_kind(task.kind);
}

spec::Labels labels_of(const analysis::TaskKind& kind, const std::vector<Row>& rows,
                       const std::vector<std::string>& names) {
    std::vector<std::string> labels(rows.size());
    std::ranges::transform(rows, labels.begin(), &Row::label);
    return kind.parse(labels, names);
}

spec::Labels labels_in(const std::filesystem::path& file, const analysis::TaskKind& kind, const std::vector<Row>& rows,
                       const std::vector<std::string>& names) {
    return concerning(file.string() + " is damaged", [&] { return labels_of(kind, rows, names); });
}

Scorer::Scorer(const analysis::TaskKind& kind, const Split& split)
    : kind_(kind), labelling_{split.label_names, split.output_labels, split.positive, split.sums_outputs} {}

Scores Scorer::scores(const spec::Labels& labels, const spec::Labels& predictions) const {
    return kind_.score(labels, predictions, labelling_.positive);
}

double Scorer::loss(const spec::Labels& labels, const Matrix& logits) const {
    return kind_.mean_loss(logits, labels, labelling_);
}

Scores Scorer::trivial_scores(const Workspace& workspace, const TaskSettings& task, const spec::Labels& labels) const {
    return kind_.trivial_scores(labels_of(kind_, workspace.read_rows(task.train), task.outputs), labels, labelling_);
}

void add_predictions(EmbeddingSet& set, const TaskSettings& task, const Split& split) {
    auto predictions = Scorer(kind_of(task), split).predict(set.logits);
    set.logit_names = kind_of(task).logit_names(task.outputs);
    set.prediction = std::move(predictions.classes);
    set.estimate = std::move(predictions.values);
}

} // namespace eigenscope::store
