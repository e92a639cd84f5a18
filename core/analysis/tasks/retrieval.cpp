#include "core/analysis/search.hpp"
#include "core/analysis/tasks/task_kind.hpp"
#include "core/analysis/undefined.hpp"

#include <numeric>

namespace eigenscope::analysis {
namespace {

std::vector<QuantityInfo> retrieval_metrics() {
    return {{"ndcg_10", "nDCG@10", Better::higher,
             "How near the top of the first ten results the relevant documents are, where 100% is the ideal order.",
             "%", 0, 1},
            {"recall_10", "Recall@10", Better::higher,
             "The share of a query's relevant documents that are among the first ten results.", "%", 0, 1},
            {"mrr", "MRR", Better::higher,
             "The mean over queries of 1 / the rank of the first relevant document, with no cut-off.", "%", 0, 1}};
}

/// A label is the number of a query's relevant documents. A prediction holds the query's own value of each metric.
/// In the logits, the positions of its first results follow those values.
class Retrieval final : public TaskKind {
public:
    explicit Retrieval(const spec::TaskTraits& traits) : TaskKind(traits, retrieval_metrics()) {}

    Labels parse(std::span<const std::string> labels, std::span<const std::string> /*names*/) const override {
        Labels parsed{.values = Matrix(labels.size(), 1)};
        std::ranges::transform(labels, parsed.values.values.begin(), [](const std::string& label) {
            return static_cast<float>(std::ranges::count_if(spec::parse_relevance(label),
                                                            [](const auto& judgement) { return judgement.grade > 0; }));
        });
        return parsed;
    }

    std::string text(const Labels& labels, std::size_t row, std::span<const std::string> /*names*/) const override {
        return fmt::to_string(labels.values.row(row).front());
    }

    std::string words(const Labels& labels, std::size_t row, std::span<const std::string> /*names*/) const override {
        return fmt::format("{:.2f}", labels.values.row(row).front());
    }

    std::vector<int> strata(const Labels& labels) const override { return std::vector(labels.size(), 0); }

    Matrix compare(const Matrix& first, const Matrix& second, std::span<const std::string> labels,
                   const Progress& progress) const override {
        std::vector<std::vector<spec::Judgement>> judgements(labels.size());
        std::ranges::transform(labels, judgements.begin(), spec::parse_relevance);
        Matrix by_query(labels.size(), metrics.size() + listed_results);
        for (auto value = by_query.values.begin(); const auto& scores : search(first, second, judgements, progress)) {
            for (const double score : {scores.ndcg_10, scores.recall_10, scores.reciprocal_rank}) {
                *value++ = static_cast<float>(score);
            }
            value = std::ranges::transform(scores.found, value, [](std::int64_t own) {
                        return static_cast<float>(own);
                    }).out;
        }
        return by_query;
    }

    std::vector<std::string> logit_names(const std::vector<std::string>& /*outputs*/) const override {
        std::vector<std::string> names;
        std::ranges::transform(metrics, std::back_inserter(names), &QuantityInfo::name);
        for (std::size_t rank = 1; rank <= listed_results; ++rank) {
            names.push_back(fmt::format("document_{}", rank));
        }
        return names;
    }

    Labels predict(const Matrix& logits, const Labelling& /*labelling*/) const override {
        Labels predictions{.values = Matrix(logits.rows, metrics.size())};
        for (std::size_t row = 0; row < logits.rows; ++row) {
            std::ranges::copy(logits.row(row).first(metrics.size()), predictions.values.row(row).begin());
        }
        return predictions;
    }
    Matrix probabilities(const Matrix& /*logits*/) const override { return {}; }
    std::vector<double> confidences(const Matrix& logits) const override { return std::vector(logits.rows, undefined); }

    double error(const Labels& /*labels*/, const Labels& predictions, std::size_t row) const override {
        return 1 - predictions.values.row(row).front();
    }

    double mean_loss(const Matrix& /*logits*/, const Labels& /*labels*/,
                     const Labelling& /*labelling*/) const override {
        return undefined;
    }

    double guessing_loss(const Labels& /*labels*/) const override { return undefined; }

    NamedScores score(const Labels& /*labels*/, const Labels& predictions, int /*positive*/) const override {
        NamedScores scores;
        for (const auto& metric : metrics) {
            const auto values = values_of(predictions, metric.name);
            scores[metric.name] = std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
        }
        return scores;
    }

    std::vector<double> scores_without_row(const Labels& /*labels*/, const Labels& predictions, int /*positive*/,
                                           std::string_view metric) const override {
        auto values = values_of(predictions, metric);
        const double all = std::reduce(values.begin(), values.end());
        const double others = static_cast<double>(values.size()) - 1;
        std::ranges::for_each(values, [&](double& own) { own = (all - own) / others; });
        return values;
    }

    /// The labels do not hold the size of the corpus, which `search_by_chance` needs.
    NamedScores trivial_scores(const Labels& /*training*/, const Labels& /*labels*/,
                               const Labelling& /*labelling*/) const override {
        return {};
    }

    bool has_failed(const NamedScores& scores, const NamedScores& trivial, const std::string& metric,
                    std::optional<double> threshold) const override {
        return is_below_pretrained(scores, trivial, metric, threshold);
    }

private:
    std::vector<double> values_of(const Labels& predictions, std::string_view metric) const {
        const std::size_t column = std::ranges::find(metrics, metric, &QuantityInfo::name) - metrics.begin();
        if (column >= predictions.values.columns) {
            throw InputError("the stored results of a search have no {}", metric);
        }
        std::vector<double> values(predictions.values.rows);
        for (std::size_t row = 0; row < values.size(); ++row) {
            values[row] = predictions.values.row(row)[column];
        }
        return values;
    }
};

} // namespace

const TaskKind& retrieval_scoring(const spec::TaskTraits& traits) {
    static const Retrieval kind(traits);
    return kind;
}

} // namespace eigenscope::analysis
