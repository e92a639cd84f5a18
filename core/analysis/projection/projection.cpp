#include "core/analysis/projection/projection.hpp"

#include "core/analysis/dense.hpp"
#include "core/analysis/neighbours.hpp"
#include "core/analysis/undefined.hpp"
#include "core/base/random.hpp"

#include <complex>

namespace eigenscope::analysis {
namespace {

constexpr Eigen::Index pca_chunk_rows = 1536;

void orthonormalise_rows(Dense& rows) {
    for (Eigen::Index row = 0; row < rows.rows(); ++row) {
        // A second pass removes the rounding error of the first.
        for (int pass = 0; pass < 2; ++pass) {
            for (Eigen::Index earlier = 0; earlier < row; ++earlier) {
                rows.row(row) -= rows.row(row).dot(rows.row(earlier)) * rows.row(earlier);
            }
            rows.row(row).normalize();
        }
    }
}

/// Returns at least the first two eigenpairs. Subspace iteration finds them far sooner than the full solver, which is
/// the fallback.
EigenSystem leading_eigensystem(const Dense& symmetric, const Progress& progress) {
    constexpr Eigen::Index subspace = 16;
    Random random(0);
    Dense basis = Dense::NullaryExpr(subspace, symmetric.cols(), [&] { return random.normal(); });
    // The shift keeps the basis independent where the matrix has lower rank than the subspace.
    const double shift = 1e-9 * symmetric.trace();
    for (int round = 0; round < 200 && symmetric.rows() > 4 * subspace; ++round) {
        throw_if_cancelled(progress.stop);
        orthonormalise_rows(basis);
        const Dense image = row_products(symmetric, basis).transpose();
        EigenSystem ritz = descending_eigensystem(row_products(image, basis));
        const Dense leading = ritz.vectors.topRows(2);
        ritz.vectors = row_products(leading, basis.transpose());
        const Dense residual = row_products(leading, image.transpose()) -
                               Eigen::Vector2d(ritz.values[0], ritz.values[1]).asDiagonal() * ritz.vectors;
        if (residual.norm() <= 1e-8 * ritz.values[0]) {
            return ritz;
        }
        basis = image + shift * basis;
    }
    return descending_eigensystem(symmetric);
}

/// Calls `use(first row, centred rows)`. Chunks avoid a float64 copy of a large set.
template <typename Use>
void for_centred_chunks(const Matrix& embeddings, const Use& use) {
    using FloatRows = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
    const Eigen::Map<const FloatRows> all(embeddings.values.data(), embeddings.rows, embeddings.columns);
    Eigen::RowVectorXd mean = Eigen::RowVectorXd::Zero(all.cols());
    for (const auto& row : all.rowwise()) {
        mean += row.cast<double>();
    }
    mean /= static_cast<double>(all.rows());
    for (Eigen::Index first = 0; first < all.rows(); first += pca_chunk_rows) {
        const auto chunk = all.middleRows(first, std::min(pca_chunk_rows, all.rows() - first));
        use(first, Dense(chunk.cast<double>().rowwise() - mean));
    }
}

Dense scatter_matrix(const Matrix& embeddings, const Progress& progress) {
    Dense scatter = Dense::Zero(embeddings.columns, embeddings.columns);
    for_centred_chunks(embeddings, [&](Eigen::Index first, const Dense& chunk) {
        progress.advance("Finding principal components", first, embeddings.rows);
        scatter += row_products(chunk.transpose());
    });
    return scatter;
}

} // namespace

PrincipalMap principal_map(const Matrix& embeddings, const Progress& progress) {
    require_finite(embeddings);
    PrincipalMap result{Map(embeddings.rows), {undefined, undefined}};
    if (embeddings.empty()) {
        return result;
    }
    const bool few_rows = embeddings.rows <= embeddings.columns;
    const Dense product = few_rows ? row_products(centred_dense(embeddings)) : scatter_matrix(embeddings, progress);
    const EigenSystem system = leading_eigensystem(product, progress);
    const Eigen::Index axes = std::min<Eigen::Index>(2, product.rows());
    Dense scores = Dense::Zero(embeddings.rows, 2);
    if (!few_rows) {
        for_centred_chunks(embeddings, [&](Eigen::Index first, const Dense& chunk) {
            scores.block(first, 0, chunk.rows(), axes) = row_products(chunk, system.vectors.topRows(axes));
        });
    }
    for (Eigen::Index axis = 0; axis < axes; ++axis) {
        if (few_rows) {
            scores.col(axis) = system.vectors.row(axis).transpose() * std::sqrt(system.values[axis]);
        }
        if (-scores.col(axis).minCoeff() > scores.col(axis).maxCoeff()) {
            scores.col(axis) *= -1;
        }
        result.explained[axis] = system.values[axis] / product.trace();
    }
    for (std::size_t row = 0; row < embeddings.rows; ++row) {
        result.points[row] = {static_cast<float>(scores(row, 0)), static_cast<float>(scores(row, 1))};
    }
    return result;
}

Map aligned(const Map& map, const Map& reference) {
    // With points as complex numbers, a rotation is a product and a mirror image a conjugate.
    using Complex = std::complex<double>;
    Complex centre;
    for (const Point& point : map) {
        centre += Complex(point.x, point.y) / static_cast<double>(map.size());
    }
    Complex direct;
    Complex mirrored;
    for (std::size_t row = 0; row < map.size(); ++row) {
        const Complex point = Complex(map[row].x, map[row].y) - centre;
        const Complex target(reference.at(row).x, reference.at(row).y);
        direct += target * std::conj(point);
        mirrored += target * point;
    }
    const bool mirror = std::abs(mirrored) > std::abs(direct);
    const Complex turn = std::polar(1.0, std::arg(mirror ? mirrored : direct));
    Map result;
    for (const Point& original : map) {
        const Complex point = Complex(original.x, original.y) - centre;
        const Complex turned = turn * (mirror ? std::conj(point) : point);
        result.push_back({static_cast<float>(turned.real()), static_cast<float>(turned.imag())});
    }
    return result;
}

} // namespace eigenscope::analysis
