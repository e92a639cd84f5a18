#include "core/analysis/stats/merging.hpp"
#include "core/analysis/stats/scores.hpp"
#include "core/analysis/tasks/task_kind.hpp"
#include "core/base/named.hpp"

#include <cmath>
#include <unordered_map>

namespace eigenscope::analysis {
namespace {

std::map<int, std::size_t> class_sizes(std::span<const int> classes) {
    std::map<int, std::size_t> sizes;
    std::ranges::for_each(classes, [&](int own) { ++sizes[own]; });
    return sizes;
}

class Classification final : public TaskKind {
public:
    explicit Classification(const spec::TaskTraits& traits)
        : TaskKind(traits, {class_metrics().begin(), class_metrics().end()}) {}

    Labels parse(std::span<const std::string> labels, std::span<const std::string> names) const override {
        // A recorded run's rows may have no label.
        std::unordered_map<std::string_view, int> index{{"", -1}};
        for (int position = 0; const auto& own : names) {
            index.try_emplace(own, position++);
        }
        Labels parsed;
        for (const auto& label : labels) {
            const auto found = index.find(label);
            if (found == index.end()) {
                throw InputError("the task has no label '{}'", label);
            }
            parsed.classes.push_back(found->second);
        }
        return parsed;
    }

    std::string text(const Labels& labels, std::size_t row, std::span<const std::string> names) const override {
        return labels.classes[row] >= 0 ? names[labels.classes[row]] : "(another class)";
    }

    std::vector<int> strata(const Labels& labels) const override { return labels.classes; }

    Labels predict(const Matrix& logits, const Labelling& labelling) const override {
        return {
            merged_predictions(logits, labelling.output_labels, labelling.sums_outputs ? Merge::sum : Merge::argmax)};
    }

    Matrix probabilities(const Matrix& logits) const override {
        Matrix shares = logits;
        for (std::size_t row = 0; row < logits.rows; ++row) {
            const double largest = std::ranges::max(logits.row(row));
            double total = 0;
            std::ranges::for_each(logits.row(row), [&](float logit) { total += std::exp(logit - largest); });
            for (float& share : shares.row(row)) {
                share = static_cast<float>(std::exp(share - largest) / total);
            }
        }
        return shares;
    }

    std::vector<double> confidences(const Matrix& logits) const override { return analysis::confidences(logits); }

    double error(const Labels& labels, const Labels& predictions, std::size_t row) const override {
        return labels.classes[row] < 0 ? NAN : labels.classes[row] == predictions.classes[row] ? 0 : 1;
    }

    double mean_loss(const Matrix& logits, const Labels& labels, const Labelling& labelling) const override {
        return cross_entropy(logits, labels.classes, labelling.output_labels);
    }

    double guessing_loss(const Labels& labels) const override {
        double entropy = 0;
        for (const auto& [own, size] : class_sizes(labels.classes)) {
            const double share = static_cast<double>(size) / static_cast<double>(labels.size());
            entropy -= share * std::log(share);
        }
        return entropy;
    }

    NamedScores score(const Labels& labels, const Labels& predictions, int positive) const override {
        const Scores scores = analysis::score(labels.classes, predictions.classes, positive);
        NamedScores by_name;
        for (const auto& metric : class_metrics()) {
            by_name[metric.name] = scores.*metric.field;
        }
        return by_name;
    }

    std::vector<double> scores_without_row(const Labels& labels, const Labels& predictions, int positive,
                                           std::string_view metric) const override {
        return leave_one_out_scores(labels.classes, predictions.classes, positive,
                                    find_named(class_metrics(), "metric", metric).field);
    }

    NamedScores trivial_scores(const Labels& training, const Labels& labels,
                               const Labelling& labelling) const override {
        auto trained = class_sizes(training.classes);
        auto present = class_sizes(labels.classes);
        // If classes are equally common in training, or there are no training labels, the split's counts decide.
        std::tuple<std::size_t, std::size_t> most{};
        int majority = -1;
        for (int output = 0; const int label : labelling.output_labels) {
            if (const std::tuple counts{trained[output++], present[label]}; counts > most) {
                most = counts;
                majority = label;
            }
        }
        return score(labels, {std::vector(labels.size(), majority)}, labelling.positive);
    }

    bool has_failed(const NamedScores& scores, const NamedScores& trivial, const std::string& metric,
                    std::optional<double> threshold) const override {
        // The paper counts a run that is "close to" the majority class as failed too.
        constexpr double margin = 0.01;
        // Predicting only the minority class can beat the majority's F1, but its MCC is 0 like any constant's.
        if (threshold) {
            return score_in(scores, metric) <= *threshold || score_in(scores, "mcc") == 0;
        }
        // If the split's majority class is not that of the training rows, random guessing can beat the baseline too.
        return score_in(scores, metric) <= score_in(trivial, metric) + margin || score_in(scores, "mcc") <= 0;
    }
};

} // namespace

const TaskKind& classification_scoring(const spec::TaskTraits& traits) {
    static const Classification kind(traits);
    return kind;
}

} // namespace eigenscope::analysis
