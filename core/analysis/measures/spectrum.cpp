#include "core/analysis/measures/spectrum.hpp"

#include "core/analysis/dense.hpp"
#include "core/analysis/measures/measures.hpp"
#include "core/analysis/undefined.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace eigenscope::analysis {
namespace {

template <typename Term>
double sum_of(std::span<const double> values, Term term) {
    return std::transform_reduce(values.begin(), values.end(), 0.0, std::plus(), term);
}

} // namespace

Spectrum spectrum(const Matrix& embeddings, const FormGram& form_gram) {
    Spectrum result{.rows = embeddings.rows, .columns = embeddings.columns, .mean_norm = undefined};
    Dense rows = to_dense(embeddings);
    if (embeddings.empty() || !rows.allFinite()) {
        result.gram.assign(std::min(embeddings.rows, embeddings.columns), undefined);
        result.centred = result.gram;
        return result;
    }
    result.mean_norm = rows.rowwise().norm().mean();

    // The product is of centred rows and the mean is added back. The other way round, a collapsed model's large mean
    // would cancel the small variance that is being measured.
    const Eigen::RowVectorXd mean = rows.colwise().mean();
    rows.rowwise() -= mean;
    const bool few_rows = rows.rows() <= rows.cols();
    Dense product = few_rows ? gram_of(rows, form_gram) : gram_of(rows.transpose(), form_gram);
    result.centred = descending_eigenvalues(product);
    for (double& value : result.centred) {
        value = rows.rows() > 1 ? value / (rows.rows() - 1) : undefined;
    }

    if (few_rows) {
        const Eigen::VectorXd along_mean = (rows * mean.transpose()).array() + mean.squaredNorm() / 2;
        product.colwise() += along_mean;
        product.rowwise() += along_mean.transpose();
    } else {
        product += static_cast<double>(rows.rows()) * mean.transpose() * mean;
    }
    result.gram = descending_eigenvalues(product);
    return result;
}

double geometric_mean(std::span<const double> eigenvalues, std::size_t k) {
    if (k == 0 || eigenvalues.size() < k) {
        return undefined;
    }
    return std::exp(sum_of(eigenvalues.first(k), [](double value) { return std::log(value); }) / k);
}

double harmonic_mean(std::span<const double> eigenvalues, std::size_t k) {
    if (k == 0 || eigenvalues.size() < k) {
        return undefined;
    }
    return k / sum_of(eigenvalues.first(k), [](double value) { return 1 / value; });
}

double top_share(std::span<const double> eigenvalues, std::size_t k) {
    if (eigenvalues.size() < k) {
        return undefined;
    }
    return sum_of(eigenvalues.first(k), std::identity()) / sum_of(eigenvalues, std::identity());
}

double rankme(std::span<const double> gram) {
    if (gram.empty()) {
        return undefined;
    }
    const double total = sum_of(gram, [](double value) { return std::sqrt(value); });
    return std::exp(sum_of(gram, [total](double value) {
        const double share = std::sqrt(value) / total + 1e-7;
        return -share * std::log(share);
    }));
}

double participation_ratio(std::span<const double> centred) {
    const double total = sum_of(centred, std::identity());
    return total * total / sum_of(centred, [](double value) { return value * value; });
}

PowerLaw power_law(std::span<const double> centred) {
    constexpr int first_rank = 11;
    constexpr int last_rank = 100;
    constexpr int count = last_rank - first_rank + 1;
    if (centred.size() < last_rank || !(centred[last_rank - 1] > 0)) {
        return {undefined, undefined};
    }
    const Eigen::ArrayXd ranks = Eigen::ArrayXd::LinSpaced(count, first_rank, last_rank);
    const Eigen::ArrayXd weights = ranks.inverse() / ranks.inverse().sum();
    Eigen::ArrayXd x = ranks.log();
    Eigen::ArrayXd y = Eigen::Map<const Eigen::ArrayXd>(&centred[first_rank - 1], count).log();
    x -= (weights * x).sum();
    y -= (weights * y).sum();
    const double covariance = (weights * x * y).sum();
    const double slope = covariance / (weights * x * x).sum();
    return {-slope, slope * covariance / (weights * y * y).sum()};
}

MeasureGroup declare_spectrum() {
    const auto compute = [](const MeasureInput& input) {
        const Spectrum& own = *input.spectrum;
        const PowerLaw decay = power_law(own.centred);
        return std::vector{rankme(own.gram), rankme(own.centred), participation_ratio(own.centred),
                           decay.alpha,      decay.r_squared,     own.mean_norm};
    };
    return {
        Basis::spectrum,
        {{"rankme", "RankMe", Better::higher,
          "The effective rank of the vectors: the exponential of the entropy of their normalised singular values, "
          "without centring. It ignores scale, and cannot exceed the number of examples or of dimensions. It rises "
          "when an offset that all vectors share shrinks, so read it together with centred RankMe. Libraries that "
          "compute RankMe from eigenvalues report far smaller numbers."},
         {"centred_rankme", "Centred RankMe", Better::higher,
          "RankMe of the vectors after their mean is subtracted. It counts only the directions in which examples "
          "differ, so it can fall while the uncentred RankMe rises."},
         {"participation_ratio", "Participation ratio", Better::higher,
          "The effective number of directions that the vectors vary in: (Σλ)² / Σλ², where λ are the eigenvalues of "
          "their covariance. One or two outlier dimensions can dominate it."},
         {"alpha", "Power-law decay α", Better::neither,
          "The exponent of a power law fitted to the 11th to 100th largest eigenvalues of the vectors' covariance. A "
          "larger α means that the variance is concentrated in fewer directions. It means little if the fit's R² is "
          "low, and needs more than 100 examples and at least 100 dimensions."},
         {"alpha_r2", "R² of α", Better::neither,
          "How well the power law that gives α fits the 11th to 100th largest eigenvalues of the vectors' covariance, "
          "on log-log axes. Most smooth spectra score high, so a value near 1 does not prove a power law."},
         {"mean_norm", "Mean norm", Better::neither,
          "The mean Euclidean length of the vectors. It says nothing about their diversity, but GM-k and HM-k grow "
          "with its square, so check it when those change."}},
        compute};
}

} // namespace eigenscope::analysis
