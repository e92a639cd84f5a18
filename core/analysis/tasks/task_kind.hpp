#pragma once

#include "core/analysis/quantity.hpp"
#include "core/spec/answers.hpp"

#include <map>
#include <optional>
#include <span>
#include <string_view>

namespace eigenscope::analysis {

/// By metric. Those in per cent are fractions here.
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

/// What a kind of task is like, for those who show or store it.
struct TaskTraits {
    /// In study files: "multi-label".
    std::string name;
    spec::LabelForm label_form;
    spec::Loss loss;
    /// `transformers`' name for it.
    std::string problem_type;
    /// The first is the default, and is in per cent.
    std::vector<QuantityInfo> metrics;
    /// What a model that ignores the text predicts: "majority class".
    std::string trivial_name;
    /// How near to that a failed run is: "within a point of the majority class".
    std::string failure_rule;

    /// Some measures and methods need that.
    bool has_classes() const { return label_form == spec::LabelForm::one_class; }
    /// Whether a prediction is near or far, rather than right or wrong.
    bool is_continuous() const { return label_form == spec::LabelForm::number; }
};

/// All that differs between classification, regression and multi-label tasks. Each file of this folder is one.
class TaskKind : public TaskTraits {
public:
    using Answers = spec::Answers;

    explicit TaskKind(TaskTraits traits) : TaskTraits(std::move(traits)) {}
    virtual ~TaskKind() = default;

    /// From labels as a workspace's rows write them. Throws InputError for one that does not fit the names.
    virtual Answers parse(std::span<const std::string> labels, std::span<const std::string> names) const = 0;
    /// One row's answer, written likewise.
    virtual std::string text(const Answers& answers, std::size_t row, std::span<const std::string> names) const = 0;
    /// The same for people, shorter and never empty.
    virtual std::string words(const Answers& answers, std::size_t row, std::span<const std::string> names) const {
        const auto written = text(answers, row, names);
        return written.empty() ? "(none)" : written;
    }
    /// A group for each row, whose shares subsets and splits keep.
    virtual std::vector<int> strata(const Answers& labels) const = 0;

    virtual Answers predict(const Matrix& logits, const Labelling& labelling) const = 0;
    /// One for each logit; empty if the outputs are no probabilities.
    virtual Matrix probabilities(const Matrix& logits) const = 0;
    /// For each row, the probability of its prediction, or of the least sure part of it; NaN if there is none.
    virtual std::vector<double> confidences(const Matrix& logits) const = 0;
    /// 0 for a prediction that is right, and more the further off it is.
    virtual double error(const Answers& labels, const Answers& predictions, std::size_t row) const = 0;

    /// The mean over rows of what training minimises.
    virtual double mean_loss(const Matrix& logits, const Answers& labels, const Labelling& labelling) const = 0;
    /// That loss for the best head that ignores the text.
    virtual double guessing_loss(const Answers& labels) const = 0;

    virtual NamedScores score(const Answers& labels, const Answers& predictions, int positive) const = 0;
    /// For each row, one metric of all the others.
    virtual std::vector<double> scores_without_row(const Answers& labels, const Answers& predictions, int positive,
                                                   std::string_view metric) const = 0;
    /// What a model would score that had learnt the training labels and ignored the text. Those are by output, and may
    /// be empty.
    virtual NamedScores trivial_scores(const Answers& training, const Answers& labels,
                                       const Labelling& labelling) const = 0;
    /// Whether a run learnt nothing. A threshold takes the trivial scores' place.
    virtual bool has_failed(const NamedScores& scores, const NamedScores& trivial, const std::string& metric,
                            std::optional<double> threshold) const = 0;
};

/// Classification is the first.
std::span<const TaskKind* const> task_kinds();
std::vector<std::string> task_kind_names();

/// Classification for an empty name. Throws InputError, naming the nearest, if there is no such kind.
const TaskKind& find_task_kind(std::string_view name);

/// Of every kind, each once.
const std::vector<QuantityInfo>& all_metrics();
const QuantityInfo& find_metric(std::string_view name);

/// NaN where there is none.
double score_in(const NamedScores& scores, const std::string& metric);

} // namespace eigenscope::analysis
