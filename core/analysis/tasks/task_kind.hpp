#pragma once

#include "core/analysis/quantity.hpp"
#include "core/spec/labels.hpp"

#include <map>
#include <optional>
#include <span>
#include <string_view>

namespace eigenscope::analysis {

/// Each metric's score by its name. Scores that are shown in per cent are fractions here.
using NamedScores = std::map<std::string, double>;

/// What a head's outputs mean on one split.
struct Labelling {
    std::span<const std::string> names;
    /// For each output, the index of the name that it stands for, or −1 for none.
    std::span<const int> output_labels;
    /// The class whose F1 is reported, or −1.
    int positive = -1;
    /// Whether outputs that stand for one class add up their probabilities.
    bool sums_outputs = false;
};

/// The properties of a kind of task that are needed to show or store it.
struct TaskTraits {
    /// The name in study files, such as "multi-label".
    std::string name;
    spec::LabelForm label_form;
    spec::Loss loss;
    /// The name that `transformers` gives this kind of task.
    std::string problem_type;
    /// The first metric is the default, and is shown in per cent.
    std::vector<QuantityInfo> metrics;
    /// The name of what a model that ignores the text predicts, such as "majority class".
    std::string trivial_name;
    /// Completes "A run has failed if it is", as in "within a point of the majority class".
    std::string failure_rule;

    /// Whether each row has exactly one class, which some measures and methods need.
    bool has_classes() const { return label_form == spec::LabelForm::one_class; }
    /// Whether a prediction is near or far, rather than right or wrong.
    bool is_continuous() const { return label_form == spec::LabelForm::number; }
};

/// All that differs between classification, regression and multi-label tasks. Each has its own file in this folder.
class TaskKind : public TaskTraits {
public:
    using Labels = spec::Labels;

    explicit TaskKind(TaskTraits traits) : TaskTraits(std::move(traits)) {}
    virtual ~TaskKind() = default;

    /// Parses labels in the form that a workspace stores. Throws InputError for a label that does not fit `names`.
    virtual Labels parse(std::span<const std::string> labels, std::span<const std::string> names) const = 0;
    /// One row's label or prediction, in the form that `parse` reads.
    virtual std::string text(const Labels& labels, std::size_t row, std::span<const std::string> names) const = 0;
    /// One row's label or prediction for display. It may be shorter than `text`, and is never empty.
    virtual std::string words(const Labels& labels, std::size_t row, std::span<const std::string> names) const {
        const auto written = text(labels, row, names);
        return written.empty() ? "(none)" : written;
    }
    /// Each row's stratum. Subsets and splits keep the proportions of the strata.
    virtual std::vector<int> strata(const Labels& labels) const = 0;

    virtual Labels predict(const Matrix& logits, const Labelling& labelling) const = 0;
    /// One probability for each logit. The matrix is empty if the outputs are not probabilities.
    virtual Matrix probabilities(const Matrix& logits) const = 0;
    /// The probability of each row's prediction, or with several labels, of its least certain decision. It is NaN if
    /// the outputs are not probabilities.
    virtual std::vector<double> confidences(const Matrix& logits) const = 0;
    /// The error is 0 for a correct prediction, and grows as the prediction gets further off.
    virtual double error(const Labels& labels, const Labels& predictions, std::size_t row) const = 0;

    /// The mean over rows of what training minimises.
    virtual double mean_loss(const Matrix& logits, const Labels& labels, const Labelling& labelling) const = 0;
    /// The mean loss of the best head that ignores the text.
    virtual double guessing_loss(const Labels& labels) const = 0;

    virtual NamedScores score(const Labels& labels, const Labels& predictions, int positive) const = 0;
    /// The value of one metric with each row left out in turn.
    virtual std::vector<double> scores_without_row(const Labels& labels, const Labels& predictions, int positive,
                                                   std::string_view metric) const = 0;
    /// The scores of a model that has learnt the training labels' distribution and ignores the text. `training` is
    /// indexed by the head's outputs, and may be empty.
    virtual NamedScores trivial_scores(const Labels& training, const Labels& labels,
                                       const Labelling& labelling) const = 0;
    /// Whether a run learnt nothing. If there is a threshold, it is used instead of the trivial scores.
    virtual bool has_failed(const NamedScores& scores, const NamedScores& trivial, const std::string& metric,
                            std::optional<double> threshold) const = 0;
};

/// All kinds of task, with classification first.
std::span<const TaskKind* const> task_kinds();
std::vector<std::string> task_kind_names();

/// An empty name means classification. Throws InputError, which suggests the closest name, for an unknown one.
const TaskKind& find_task_kind(std::string_view name);

/// The metrics of all kinds of task, each listed once.
const std::vector<QuantityInfo>& all_metrics();
const QuantityInfo& find_metric(std::string_view name);

/// Returns NaN if there is no score for the metric.
double score_in(const NamedScores& scores, const std::string& metric);

} // namespace eigenscope::analysis
