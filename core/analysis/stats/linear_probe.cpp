#include "core/analysis/stats/linear_probe.hpp"

#include "core/analysis/dense.hpp"

#include <cmath>
#include <deque>
#include <functional>
#include <ranges>

namespace eigenscope::analysis {
namespace {

/// Returns the value at a point, and sets the gradient.
using Objective = std::function<double(const Dense& point, Dense& gradient)>;

double entrywise_product(const Dense& left, const Dense& right) {
    return left.cwiseProduct(right).sum();
}

struct CurvaturePair {
    Dense step;
    Dense gradient_change;
    double weight = 0;
};

/// The two-loop recursion of L-BFGS.
Dense descent_direction(const Dense& gradient, std::deque<CurvaturePair>& memory) {
    if (memory.empty()) {
        return -gradient / gradient.norm();
    }
    Dense direction = -gradient;
    for (auto& pair : memory | std::views::reverse) {
        pair.weight = entrywise_product(pair.step, direction) / entrywise_product(pair.step, pair.gradient_change);
        direction -= pair.weight * pair.gradient_change;
    }
    const auto& latest = memory.back();
    direction *= entrywise_product(latest.step, latest.gradient_change) / latest.gradient_change.squaredNorm();
    for (const auto& pair : memory) {
        const double back =
            entrywise_product(pair.gradient_change, direction) / entrywise_product(pair.step, pair.gradient_change);
        direction += (pair.weight - back) * pair.step;
    }
    return direction;
}

/// Minimises a convex objective. It stops when the gradient's largest entry is within `tolerance`, or when rounding
/// hides any gain.
Dense minimise(const Objective& objective, Dense point, double tolerance) {
    constexpr int most_iterations = 2000;
    constexpr std::size_t memory_size = 20;
    std::deque<CurvaturePair> memory;
    Dense gradient;
    double value = objective(point, gradient);
    for (int iteration = 0; iteration < most_iterations && gradient.cwiseAbs().maxCoeff() > tolerance; ++iteration) {
        Dense step = descent_direction(gradient, memory);
        Dense next_gradient;
        double next_value = objective(point + step, next_gradient);
        for (int halving = 0; halving < 40 && next_value > value + 1e-4 * entrywise_product(gradient, step);
             ++halving) {
            step /= 2;
            next_value = objective(point + step, next_gradient);
        }
        if (!(next_value < value) || entrywise_product(step, next_gradient - gradient) <= 0) {
            break;
        }
        point += step;
        memory.push_back({step, next_gradient - gradient});
        if (memory.size() > memory_size) {
            memory.pop_front();
        }
        gradient = next_gradient;
        value = next_value;
    }
    return point;
}

} // namespace

Matrix linear_probe_logits(const Matrix& embeddings, std::span<const int> labels, int classes, const Matrix& queries) {
    const Dense raw = to_dense(embeddings);
    const auto width = raw.cols();
    const Eigen::RowVectorXd centre = raw.colwise().mean();
    Eigen::RowVectorXd scale = (raw.rowwise() - centre).colwise().norm() / std::sqrt(static_cast<double>(raw.rows()));
    scale = (scale.array() > 1e-12).select(scale, 1.0);
    // A last column of ones carries the bias.
    const auto features_of = [&](const Dense& rows) {
        Dense features = Dense::Ones(rows.rows(), width + 1);
        features.leftCols(width) = (rows.rowwise() - centre).array().rowwise() / scale.array();
        return features;
    };
    const Dense features = features_of(raw);
    const Dense transposed = features.transpose();

    const auto objective = [&](const Dense& weights, Dense& gradient) {
        Dense errors = row_products(features, weights);
        double value = weights.leftCols(width).squaredNorm() / 2;
        for (Eigen::Index row = 0; row < errors.rows(); ++row) {
            auto logits = errors.row(row).array();
            logits -= logits.maxCoeff();
            const double log_total = std::log(logits.exp().sum());
            value += log_total - logits[labels[row]];
            logits = (logits - log_total).exp();
            logits[labels[row]] -= 1;
        }
        gradient = row_products(errors.transpose(), transposed);
        gradient.leftCols(width) += weights.leftCols(width);
        return value;
    };
    const Dense weights = minimise(objective, Dense::Zero(classes, width + 1), 1e-7 * static_cast<double>(raw.rows()));
    return to_matrix(row_products(features_of(to_dense(queries)), weights));
}

} // namespace eigenscope::analysis
