#pragma once

#include "core/analysis/quantity.hpp"
#include "core/base/progress.hpp"
#include "core/spec/labels.hpp"
#include "core/spec/task_traits.hpp"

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

/// How a kind of task predicts and is scored, together with its declaration. Each has its own file in this folder.
class TaskKind : public spec::TaskTraits {
public:
    using Labels = spec::Labels;

    TaskKind(spec::TaskTraits traits, std::vector<QuantityInfo> own_metrics)
        : spec::TaskTraits(std::move(traits)), metrics(std::move(own_metrics)) {}
    virtual ~TaskKind() = default;

    /// The first metric is the default, and is shown in per cent.
    std::vector<QuantityInfo> metrics;

    /// Parses labels in the form that a workspace stores. Throws InputError for a label that does not fit `names`.
    virtual Labels parse(std::span<const std::string> labels, std::span<const std::string> names) const = 0;
    /// One row's label or prediction, in the form that `parse` reads.
    virtual std::string text(const Labels& labels, std::size_t row, std::span<const std::string> names) const = 0;
    /// One row's label or prediction for display. It may be shorter than `text`, and is never empty.
    virtual std::string words(const Labels& labels, std::size_t row, std::span<const std::string> names) const {
        const auto written = text(labels, row, names);
        return written.empty() ? "(none)" : written;
    }
    /// Throws InputError if a model could not learn these training labels, although they differ.
    virtual void check_learnable(std::span<const std::string> /*labels*/) const {}
    /// Each row's stratum. Subsets and splits keep the proportions of the strata.
    virtual std::vector<int> strata(const Labels& labels) const = 0;

    virtual Labels predict(const Matrix& logits, const Labelling& labelling) const = 0;
    /// For a kind that is scored from vectors, what takes the place of the logits. `first` has each row's vector, and
    /// `second` that of its other text, or of each document. Vectors are compared by their inner product.
    virtual Matrix compare(const Matrix& first, const Matrix& second, std::span<const std::string> labels,
                           const Progress& progress) const;
    /// The names of the columns of the logits, given those of the task's outputs.
    virtual std::vector<std::string> logit_names(const std::vector<std::string>& outputs) const { return outputs; }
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

/// Returns all kinds of task, in the order of spec/tasks/list.inc.
std::span<const TaskKind* const> task_kinds();
/// The names of the kinds that train a head.
std::vector<std::string> trained_kind_names();

/// The rule for a kind that is scored from vectors, whose `trivial` scores are the pre-trained model's.
bool is_below_pretrained(const NamedScores& scores, const NamedScores& trivial, const std::string& metric,
                         std::optional<double> threshold);

/// An empty name means the default kind. Throws InputError, which suggests the closest name, for an unknown one.
const TaskKind& find_task_kind(std::string_view name);
/// The kind that scores a probe, whatever task the encoder was trained on.
const TaskKind& probe_kind();

/// The metrics of all kinds of task, each listed once.
const std::vector<QuantityInfo>& all_metrics();
const QuantityInfo& find_metric(std::string_view name);

/// Returns NaN if there is no score for the metric.
double score_in(const NamedScores& scores, const std::string& metric);

} // namespace eigenscope::analysis
