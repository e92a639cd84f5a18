#include "core/analysis/stats/scores.hpp"
#include "core/analysis/tasks/task_kind.hpp"
#include "core/base/named.hpp"

#include <cmath>
#include <numeric>
#include <unordered_map>

namespace eigenscope::analysis {
namespace {

/// How many rows have each label.
std::vector<double> label_sizes(const Matrix& sets) {
    std::vector<double> sizes(sets.columns);
    for (std::size_t row = 0; row < sets.rows; ++row) {
        std::ranges::transform(sizes, sets.row(row), sizes.begin(), std::plus());
    }
    return sizes;
}

/// As in scikit-learn, the macro average is over every label, including any that no row has.
NamedScores f1_scores(std::span<const ClassCounts> labels) {
    ClassCounts all;
    double sum = 0;
    for (const ClassCounts& own : labels) {
        all = {all.labelled + own.labelled, all.predicted + own.predicted, all.correct + own.correct};
        sum += own.f1();
    }
    return {{"micro_f1", all.f1()}, {"macro_f1", sum / static_cast<double>(labels.size())}};
}

double sigmoid(double logit) {
    return 1 / (1 + std::exp(-logit));
}

class MultiLabel final : public TaskKind {
public:
    explicit MultiLabel(const spec::TaskTraits& traits)
        : TaskKind(traits, {find_named(class_metrics(), "metric", "micro_f1"),
                            find_named(class_metrics(), "metric", "macro_f1")}) {}

    Labels parse(std::span<const std::string> labels, std::span<const std::string> names) const override {
        std::unordered_map<std::string_view, std::size_t> index;
        for (std::size_t position = 0; const auto& own : names) {
            index.try_emplace(own, position++);
        }
        Labels parsed{.values = Matrix(labels.size(), names.size())};
        for (std::size_t row = 0; row < labels.size(); ++row) {
            for (const auto& label : split(labels[row], spec::label_separator)) {
                if (const auto found = index.find(label); found != index.end()) {
                    parsed.values.row(row)[found->second] = 1;
                } else if (!label.empty()) {
                    throw InputError("the task has no label '{}'", label);
                }
            }
        }
        return parsed;
    }

    std::string text(const Labels& labels, std::size_t row, std::span<const std::string> names) const override {
        std::vector<std::string> present;
        for (std::size_t label = 0; label < names.size(); ++label) {
            if (labels.values.row(row)[label] > 0) {
                present.push_back(names[label]);
            }
        }
        return join(present, std::string(1, spec::label_separator));
    }

    /// Each row's rarest label, which a subset would most easily lose.
    std::vector<int> strata(const Labels& labels) const override {
        const auto sizes = label_sizes(labels.values);
        const auto none = static_cast<int>(sizes.size());
        std::vector groups(labels.size(), none);
        for (std::size_t row = 0; row < groups.size(); ++row) {
            for (int label = 0; label < none; ++label) {
                if (labels.values.row(row)[label] > 0 && (groups[row] == none || sizes[label] < sizes[groups[row]])) {
                    groups[row] = label;
                }
            }
        }
        return groups;
    }

    /// Predicts each label whose probability is above a half.
    Labels predict(const Matrix& logits, const Labelling& labelling) const override {
        Labels predictions{.values = Matrix(logits.rows, labelling.names.size())};
        for (std::size_t row = 0; row < logits.rows; ++row) {
            for (std::size_t output = 0; const int label : labelling.output_labels) {
                if (logits.row(row)[output++] > 0 && label >= 0) {
                    predictions.values.row(row)[label] = 1;
                }
            }
        }
        return predictions;
    }

    Matrix probabilities(const Matrix& logits) const override {
        Matrix shares = logits;
        std::ranges::for_each(shares.values, [](float& share) { share = static_cast<float>(sigmoid(share)); });
        return shares;
    }

    std::vector<double> confidences(const Matrix& logits) const override {
        std::vector<double> least(logits.rows, 1);
        for (std::size_t row = 0; row < logits.rows; ++row) {
            for (const float logit : logits.row(row)) {
                least[row] = std::min(least[row], sigmoid(std::abs(logit)));
            }
        }
        return least;
    }

    double error(const Labels& labels, const Labels& predictions, std::size_t row) const override {
        const auto own = labels.values.row(row);
        return std::inner_product(own.begin(), own.end(), predictions.values.row(row).begin(), 0.0, std::plus(),
                                  std::not_equal_to());
    }

    double mean_loss(const Matrix& logits, const Labels& labels, const Labelling& labelling) const override {
        double sum = 0;
        for (std::size_t row = 0; row < logits.rows; ++row) {
            for (std::size_t output = 0; const int label : labelling.output_labels) {
                const double logit = logits.row(row)[output++];
                sum += label < 0 ? 0
                                 : std::max(logit, 0.0) + std::log1p(std::exp(-std::abs(logit))) -
                                       logit * labels.values.row(row)[label];
            }
        }
        return sum / static_cast<double>(labels.values.values.size());
    }

    double guessing_loss(const Labels& labels) const override {
        double entropy = 0;
        for (const double size : label_sizes(labels.values)) {
            const double share = size / static_cast<double>(labels.size());
            entropy -= share > 0 && share < 1 ? share * std::log(share) + (1 - share) * std::log1p(-share) : 0;
        }
        return entropy / static_cast<double>(labels.values.columns);
    }

    NamedScores score(const Labels& labels, const Labels& predictions, int /*positive*/) const override {
        return f1_scores(count_labels(labels.values, predictions.values));
    }

    std::vector<double> scores_without_row(const Labels& labels, const Labels& predictions, int /*positive*/,
                                           std::string_view metric) const override {
        const auto all = count_labels(labels.values, predictions.values);
        std::vector<double> scores(labels.size());
        for (std::size_t row = 0; row < scores.size(); ++row) {
            auto others = all;
            for (std::size_t label = 0; label < others.size(); ++label) {
                others[label].add(labels.values.row(row)[label], predictions.values.row(row)[label], -1);
            }
            scores[row] = f1_scores(others).at(std::string(metric));
        }
        return scores;
    }

    /// For each metric, the baseline predicts the k commonest labels, with the k that does best on the training rows.
    NamedScores trivial_scores(const Labels& training, const Labels& labels,
                               const Labelling& labelling) const override {
        const auto own_sizes = label_sizes(labels.values);
        auto trained_sizes = own_sizes;
        for (std::size_t output = 0; const double size : label_sizes(training.values)) {
            if (const int label = labelling.output_labels[output++]; label >= 0) {
                trained_sizes[label] = size;
            }
        }
        std::vector<ClassCounts> on_training;
        std::vector<ClassCounts> on_split;
        std::vector<std::size_t> order;
        for (std::size_t label = 0; label < own_sizes.size(); ++label) {
            on_training.push_back({.labelled = trained_sizes[label]});
            on_split.push_back({.labelled = own_sizes[label]});
            order.push_back(label);
        }
        std::ranges::stable_sort(order, std::greater(), [&](std::size_t label) { return trained_sizes[label]; });
        const auto always = [](ClassCounts& counts, std::size_t rows) {
            counts = {counts.labelled, static_cast<double>(rows), counts.labelled};
        };
        NamedScores best = f1_scores(on_training);
        NamedScores scores = f1_scores(on_split);
        for (const std::size_t label : order) {
            always(on_training[label], (training.empty() ? labels : training).size());
            always(on_split[label], labels.size());
            for (const auto& [metric, value] : f1_scores(on_training)) {
                if (value > best[metric]) {
                    best[metric] = value;
                    scores[metric] = f1_scores(on_split).at(metric);
                }
            }
        }
        return scores;
    }

    bool has_failed(const NamedScores& scores, const NamedScores& trivial, const std::string& metric,
                    std::optional<double> threshold) const override {
        constexpr double margin = 0.01;
        return score_in(scores, metric) <= threshold.value_or(score_in(trivial, metric) + margin);
    }
};

} // namespace

const TaskKind& multi_label_scoring(const spec::TaskTraits& traits) {
    static const MultiLabel kind(traits);
    return kind;
}

} // namespace eigenscope::analysis
