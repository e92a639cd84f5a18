#include "core/analysis/measures/centres.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

namespace eigenscope::analysis {
namespace {

double dot_product(std::span<const float> first, std::span<const float> second) {
    return std::inner_product(first.begin(), first.end(), second.begin(), 0.0, std::plus(), std::multiplies<double>());
}

} // namespace

Matrix label_centres(const Matrix& embeddings, std::span<const int> labels, std::size_t classes) {
    std::vector sums(classes, std::vector<double>(embeddings.columns));
    std::vector<double> counts(classes);
    for (std::size_t row = 0; row < embeddings.rows; ++row) {
        if (labels[row] >= 0) {
            ++counts[labels[row]];
            auto& sum = sums[labels[row]];
            std::ranges::transform(sum, embeddings.row(row), sum.begin(), std::plus());
        }
    }
    Matrix centres(classes, embeddings.columns);
    for (std::size_t label = 0; label < classes; ++label) {
        std::ranges::transform(sums[label], centres.row(label).begin(),
                               [count = counts[label]](double sum) { return static_cast<float>(sum / count); });
    }
    return centres;
}

double cosine(std::span<const float> first, std::span<const float> second) {
    return dot_product(first, second) / std::sqrt(dot_product(first, first) * dot_product(second, second));
}

double mean_cosine(const Matrix& first, const Matrix& second) {
    double sum = 0;
    for (std::size_t row = 0; row < first.rows; ++row) {
        sum += cosine(first.row(row), second.row(row));
    }
    return sum / static_cast<double>(first.rows);
}

Matrix centred_rows(Matrix rows) {
    std::vector<int> finite;
    finite.reserve(rows.rows);
    for (std::size_t row = 0; row < rows.rows; ++row) {
        finite.push_back(std::isfinite(rows.row(row).front()) ? 0 : -1);
    }
    const auto mean = label_centres(rows, finite, 1);
    for (std::size_t row = 0; row < rows.rows; ++row) {
        std::ranges::transform(rows.row(row), mean.values, rows.row(row).begin(), std::minus());
    }
    return rows;
}

} // namespace eigenscope::analysis
