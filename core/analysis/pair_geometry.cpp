#include "core/analysis/pair_geometry.hpp"

#include "core/analysis/stats/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace eigenscope::analysis {
namespace {

std::vector<double> cosine_quantiles(const std::vector<double>& sorted) {
    constexpr int steps = 50;
    std::vector<double> quantiles;
    for (int step = 0; step <= steps && !sorted.empty(); ++step) {
        const double place = static_cast<double>(sorted.size() - 1) * step / steps;
        const auto below = static_cast<std::size_t>(place);
        quantiles.push_back(
            std::lerp(sorted[below], sorted[std::min(below + 1, sorted.size() - 1)], place - std::floor(place)));
    }
    return quantiles;
}

/// The area under the ROC curve. `wrong` is sorted.
double separation_of(const std::vector<double>& right, const std::vector<double>& wrong) {
    double beaten = 0;
    for (const double cosine : right) {
        const auto tied = std::ranges::equal_range(wrong, cosine);
        beaten += static_cast<double>(tied.begin() - wrong.begin()) + static_cast<double>(tied.size()) / 2;
    }
    return beaten / static_cast<double>(right.size() * wrong.size());
}

double uniformity_of(const Matrix& directions) {
    double sum = 0;
    for (std::size_t first = 0; first < directions.rows; ++first) {
        for (std::size_t second = 0; second < first; ++second) {
            // The squared distance between unit vectors is 2 − 2 · cosine.
            sum += std::exp(4 * cosine_of_directions(directions.row(first), directions.row(second)) - 4);
        }
    }
    return std::log(2 * sum / static_cast<double>(directions.rows * (directions.rows - 1)));
}

} // namespace

double cosine_of_directions(std::span<const float> first, std::span<const float> second) {
    return std::transform_reduce(first.begin(), first.end(), second.begin(), 0.0F);
}

const std::vector<QuantityInfo>& pair_measures() {
    static const std::vector<QuantityInfo> all{
        {"probe_ndcg_10", "nDCG@10 among probe answers", Better::higher,
         "The score of the probe queries when only their own answers are searched. It is cheap enough for every "
         "snapshot, and is higher than the score on the whole corpus.",
         "%", 0, 1},
        {"alignment", "Alignment", Better::lower,
         "The mean squared distance between the unit vectors of a right pair (Wang and Isola, 2020). It also falls if "
         "all vectors become alike, so read it with uniformity."},
        {"uniformity", "Uniformity", Better::lower,
         "The logarithm of the mean of exp(−2 · squared distance) between the unit vectors of two texts (Wang and "
         "Isola, 2020). It is 0 if all vectors are alike, and near −4 if they are spread evenly."},
        {"right_cosine", "Cosine of right pairs", Better::neither,
         "The mean cosine of a query and its best answer, or of the pairs whose scores are in the top third."},
        {"wrong_cosine", "Cosine of wrong pairs", Better::neither,
         "The mean cosine of a query and the answers to other queries, or of the pairs whose scores are in the bottom "
         "third."},
        {"separation", "Separation", Better::higher,
         "The chance that a right pair has a higher cosine than a wrong one. It does not change if all cosines merely "
         "shift.",
         "%", 0, 1}};
    return all;
}

PairGeometry pair_geometry(std::vector<double> right, std::vector<double> wrong, const Matrix& directions) {
    std::ranges::sort(right);
    std::ranges::sort(wrong);
    PairGeometry geometry{
        {{"uniformity", uniformity_of(directions)}}, cosine_quantiles(right), cosine_quantiles(wrong)};
    if (!right.empty() && !wrong.empty()) {
        geometry.measures.insert({{"alignment", 2 - 2 * mean(right)},
                                  {"right_cosine", mean(right)},
                                  {"wrong_cosine", mean(wrong)},
                                  {"separation", separation_of(right, wrong)}});
    }
    return geometry;
}

} // namespace eigenscope::analysis
