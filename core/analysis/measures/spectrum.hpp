#pragma once

#include "core/base/gram.hpp"
#include "core/base/matrix.hpp"

#include <cstddef>
#include <span>
#include <vector>

namespace eigenscope::analysis {

/// The spectra of n × d embeddings Z. Each list has min(n, d) values, largest first, all NaN if Z is not finite.
struct Spectrum {
    std::size_t rows = 0;
    std::size_t columns = 0;
    /// Eigenvalues of ZZᵀ, uncentred and unscaled, so they grow with n.
    std::vector<double> gram;
    /// Eigenvalues of the covariance, which divides by n − 1. NaN for a single row.
    std::vector<double> centred;
    /// The mean length of a row.
    double mean_norm = 0;
};

/// Computed in float64, from the smaller of ZZᵀ and ZᵀZ.
Spectrum spectrum(const Matrix& embeddings, const FormGram& form_gram = {});

// Each measure takes eigenvalues in descending order, and is NaN where it is undefined.

/// GM-k, when given Gram eigenvalues. It is undefined for fewer than k eigenvalues.
double geometric_mean(std::span<const double> eigenvalues, std::size_t k);
/// HM-k, when given Gram eigenvalues. It is undefined for fewer than k eigenvalues.
double harmonic_mean(std::span<const double> eigenvalues, std::size_t k);
/// The first k eigenvalues' share of the sum. It is undefined for fewer than k, or if all are zero.
double top_share(std::span<const double> eigenvalues, std::size_t k);
/// The exponential of the entropy of the singular values, which are the square roots of Gram eigenvalues. Given the
/// centred eigenvalues, it is centred RankMe.
double rankme(std::span<const double> gram);
/// (Σλ)² / Σλ², of centred eigenvalues.
double participation_ratio(std::span<const double> centred);

struct PowerLaw {
    double alpha;
    double r_squared;
};

/// Fits log λ to log i over ranks 11 to 100, with weights 1/i. It needs 100 positive centred eigenvalues.
PowerLaw power_law(std::span<const double> centred);

} // namespace eigenscope::analysis
