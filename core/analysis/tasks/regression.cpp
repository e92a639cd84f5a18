#include "core/analysis/stats/correlation.hpp"
#include "core/analysis/stats/statistics.hpp"
#include "core/analysis/tasks/task_kind.hpp"
#include "core/analysis/undefined.hpp"
#include "core/base/error.hpp"
#include "core/base/strings.hpp"

#include <cmath>
#include <numeric>

namespace eigenscope::analysis {
namespace {

std::vector<QuantityInfo> regression_metrics() {
    return {{"pearson", "Pearson's r", Better::higher,
             "The linear correlation between predictions and labels. It ignores the predictions' scale and offset, and "
             "is taken as 0 if they are constant.",
             "%", -1, 1},
            {"spearman", "Spearman's ρ", Better::higher,
             "The rank correlation between predictions and labels. It depends only on the predictions' order, and is "
             "taken as 0 if they are constant.",
             "%", -1, 1},
            {"mse", "MSE", Better::lower, "The mean squared error of the predictions, in squared label units."}};
}

double mean_value(const Matrix& column) {
    return std::accumulate(column.values.begin(), column.values.end(), 0.0) / static_cast<double>(column.rows);
}

std::vector<double> squared_errors(const Matrix& labels, const Matrix& predictions) {
    std::vector<double> squares(labels.rows);
    std::ranges::transform(labels.values, predictions.values, squares.begin(),
                           [](double label, double prediction) { return (label - prediction) * (label - prediction); });
    return squares;
}

double mean_squared_error(const Matrix& labels, const Matrix& predictions) {
    const auto squares = squared_errors(labels, predictions);
    return std::reduce(squares.begin(), squares.end()) / static_cast<double>(squares.size());
}

Matrix constant_column(std::size_t rows, double value) {
    Matrix column(rows, 1);
    std::ranges::fill(column.values, static_cast<float>(value));
    return column;
}

class Regression : public TaskKind {
public:
    using TaskKind::TaskKind;

    Labels parse(std::span<const std::string> labels, std::span<const std::string> /*names*/) const override {
        Labels parsed{.values = Matrix(labels.size(), 1)};
        std::ranges::transform(labels, parsed.values.values.begin(), [](const std::string& label) {
            const auto number = parse_number(label);
            if (!number) {
                throw InputError("the label '{}' is not a number", label);
            }
            return static_cast<float>(*number);
        });
        return parsed;
    }

    std::string text(const Labels& labels, std::size_t row, std::span<const std::string> /*names*/) const override {
        return fmt::to_string(labels.values.values[row]);
    }

    std::string words(const Labels& labels, std::size_t row, std::span<const std::string> /*names*/) const override {
        const float value = labels.values.values[row];
        // A price or a year keeps all of its whole digits.
        return std::abs(value) >= 1e3 && std::abs(value) < 1e9 ? fmt::format("{:.0f}", value)
                                                               : fmt::format("{:.4g}", value);
    }

    void check_learnable(std::span<const std::string> labels) const override {
        constexpr double least_share = 1e-6;
        const auto values = parse(labels, {}).values.values;
        const std::vector<double> numbers(values.begin(), values.end());
        if (const double centre = mean(numbers); standard_deviation(numbers) < least_share * std::abs(centre)) {
            throw InputError("the labels differ only after their sixth digit, and a model's output has about seven; "
                             "subtract {:.6g} from them",
                             centre);
        }
    }

    /// The strata are the labels' deciles. Equal labels fall in the same one.
    std::vector<int> strata(const Labels& labels) const override {
        constexpr int bins = 10;
        auto sorted = labels.values.values;
        std::ranges::sort(sorted);
        std::vector<int> groups(sorted.size());
        std::ranges::transform(labels.values.values, groups.begin(), [&](float label) {
            return static_cast<int>(bins * (std::ranges::lower_bound(sorted, label) - sorted.begin()) /
                                    std::ssize(sorted));
        });
        return groups;
    }

    Labels predict(const Matrix& logits, const Labelling& /*labelling*/) const override { return {.values = logits}; }
    Matrix probabilities(const Matrix& /*logits*/) const override { return {}; }
    std::vector<double> confidences(const Matrix& logits) const override { return std::vector(logits.rows, undefined); }

    double error(const Labels& labels, const Labels& predictions, std::size_t row) const override {
        return std::abs(predictions.values.values[row] - labels.values.values[row]);
    }

    double mean_loss(const Matrix& logits, const Labels& labels, const Labelling& /*labelling*/) const override {
        return mean_squared_error(labels.values, logits);
    }

    double guessing_loss(const Labels& labels) const override {
        return mean_squared_error(labels.values, constant_column(labels.size(), mean_value(labels.values)));
    }

    NamedScores score(const Labels& labels, const Labels& predictions, int /*positive*/) const override {
        return {{"pearson", pearson_score(labels.values.values, predictions.values.values)},
                {"spearman", spearman_score(labels.values.values, predictions.values.values)},
                {"mse", mean_squared_error(labels.values, predictions.values)}};
    }

    std::vector<double> scores_without_row(const Labels& labels, const Labels& predictions, int /*positive*/,
                                           std::string_view metric) const override {
        if (metric != "mse") {
            return (metric == "pearson" ? pearson_without_row : spearman_without_row)(labels.values.values,
                                                                                      predictions.values.values);
        }
        auto scores = squared_errors(labels.values, predictions.values);
        const double all = std::reduce(scores.begin(), scores.end());
        const double others = static_cast<double>(scores.size()) - 1;
        std::ranges::for_each(scores, [&](double& own) { own = (all - own) / others; });
        return scores;
    }

    NamedScores trivial_scores(const Labels& training, const Labels& labels,
                               const Labelling& /*labelling*/) const override {
        const double mean = mean_value((training.empty() ? labels : training).values);
        return score(labels, {.values = constant_column(labels.size(), mean)}, -1);
    }

    bool has_failed(const NamedScores& scores, const NamedScores& trivial, const std::string& metric,
                    std::optional<double> threshold) const override {
        if (threshold) {
            return metric == "mse" ? score_in(scores, metric) >= *threshold : score_in(scores, metric) <= *threshold;
        }
        // Predictions with the correlation r, and s times the labels' SD, explain at most 2rs − s² of their variance.
        constexpr double tenth = 0.1;
        const double correlation = std::fmax(score_in(scores, "pearson"), tenth);
        const double explained_by_near_constant = 2 * correlation * tenth - tenth * tenth;
        return (metric != "mse" && score_in(scores, metric) <= tenth) ||
               score_in(scores, "mse") >= (1 - explained_by_near_constant) * score_in(trivial, "mse");
    }
};

/// A regression whose prediction is the cosine of a pair. Only correlations can score it, since it has its own scale.
class Similarity final : public Regression {
public:
    explicit Similarity(const spec::TaskTraits& traits)
        : Regression(traits, {regression_metrics()[1], regression_metrics()[0]}) {}

    Matrix compare(const Matrix& first, const Matrix& second, std::span<const std::string> /*labels*/,
                   const Progress& /*progress*/) const override {
        Matrix products(first.rows, 1);
        for (std::size_t row = 0; row < first.rows; ++row) {
            const auto own = first.row(row);
            products.values[row] =
                static_cast<float>(std::inner_product(own.begin(), own.end(), second.row(row).begin(), 0.0));
        }
        return products;
    }

    NamedScores score(const Labels& labels, const Labels& predictions, int positive) const override {
        auto scores = Regression::score(labels, predictions, positive);
        scores.erase("mse");
        return scores;
    }

    double error(const Labels& /*labels*/, const Labels& /*predictions*/, std::size_t /*row*/) const override {
        return undefined;
    }
    double mean_loss(const Matrix& /*logits*/, const Labels& /*labels*/,
                     const Labelling& /*labelling*/) const override {
        return undefined;
    }
    double guessing_loss(const Labels& /*labels*/) const override { return undefined; }

    bool has_failed(const NamedScores& scores, const NamedScores& trivial, const std::string& metric,
                    std::optional<double> threshold) const override {
        return is_below_pretrained(scores, trivial, metric, threshold);
    }
};

} // namespace

const TaskKind& regression_scoring(const spec::TaskTraits& traits) {
    static const Regression kind(traits, regression_metrics());
    return kind;
}

const TaskKind& similarity_scoring(const spec::TaskTraits& traits) {
    static const Similarity kind(traits);
    return kind;
}

} // namespace eigenscope::analysis
