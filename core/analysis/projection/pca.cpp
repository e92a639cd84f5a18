#include "core/analysis/projection/pca.hpp"

#include "core/analysis/dense.hpp"
#include "core/analysis/neighbours.hpp"
#include "core/analysis/projection/placement.hpp"
#include "core/analysis/undefined.hpp"
#include "core/base/random.hpp"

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

Projection declare_pca() {
    const auto project = [](const ProjectionInput& input) {
        PrincipalMap map = metric_in(input.settings) == Distance::cosine
                               ? principal_map(directions_of(input.embeddings), input.progress)
                               : principal_map(input.embeddings, input.progress);
        // Principal axes have a meaning, so they are only ever flipped.
        for (const auto axis : {&Point::x, &Point::y}) {
            double agreement = 0;
            for (std::size_t row = 0; row < input.earlier.size(); ++row) {
                agreement += map.points[row].*axis * input.earlier[row].*axis;
            }
            for (Point& point : map.points) {
                point.*axis *= agreement < 0 ? -1 : 1;
            }
        }
        return Projected{.points = std::move(map.points), .explained = map.explained};
    };
    return {.name = "pca",
            .title = "PCA",
            .meaning = "Keeps true scale along the two strongest directions, and hides the rest.",
            .settings = {metric_setting(Distance::euclidean)},
            .project = project,
            .place = place_by_projection,
            .axis_name = "PC"};
}

} // namespace eigenscope::analysis
