#include "core/analysis/measures/class_geometry.hpp"

#include "core/analysis/dense.hpp"
#include "core/analysis/measures/measures.hpp"
#include "core/base/error.hpp"
#include "core/base/strings.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace eigenscope::analysis {
namespace {

/// The labelled rows, with their classes numbered in the order of `labels`, which lists those that occur.
struct Classes {
    std::vector<int> labels;
    std::vector<Eigen::Index> rows;
    std::vector<Eigen::Index> of_row;

    explicit Classes(std::span<const int> row_labels) {
        std::map<int, std::vector<Eigen::Index>> members;
        for (std::size_t row = 0; row < row_labels.size(); ++row) {
            if (row_labels[row] >= 0) {
                members[row_labels[row]].push_back(row);
            }
        }
        for (const auto& [label, own] : members) {
            rows.insert(rows.end(), own.begin(), own.end());
            of_row.resize(rows.size(), labels.size());
            labels.push_back(label);
        }
    }

    Dense means(const Dense& values) const {
        Dense sums = Dense::Zero(labels.size(), values.cols());
        Eigen::ArrayXd counts = Eigen::ArrayXd::Zero(labels.size());
        for (Eigen::Index row = 0; row < values.rows(); ++row) {
            sums.row(of_row[row]) += values.row(row);
            ++counts[of_row[row]];
        }
        return sums.array().colwise() / counts;
    }
};

Dense about_mean(const Dense& rows) {
    return rows.rowwise() - rows.colwise().mean();
}

double distance_from_simplex(Dense square) {
    const double k = square.rows();
    square /= square.norm();
    square.array() += 1 / k / std::sqrt(k - 1);
    square.diagonal().array() -= 1 / std::sqrt(k - 1);
    return square.norm();
}

/// Whether the classes are so many that the d × d product of their centred means is smaller than the K × K one.
bool outnumber_dimensions(const Dense& centred_means) {
    return centred_means.rows() > centred_means.cols() + 1;
}

double means_from_simplex(const Dense& centred_means) {
    if (!outnumber_dimensions(centred_means)) {
        return distance_from_simplex(row_products(centred_means));
    }
    // Both matrices have norm 1, MMᵀ has the norm of MᵀM, and its rows sum to 0.
    const double inner = centred_means.squaredNorm() / row_products(centred_means.transpose()).norm() /
                         std::sqrt(centred_means.rows() - 1.0);
    return std::sqrt(2 - 2 * inner);
}

/// tr(Σ_B⁺ Σ_W) / K, through the smaller product of the centred means.
double within_over_between(const Dense& residuals, const Dense& centred_means) {
    const bool by_dimension = outnumber_dimensions(centred_means);
    const EigenSystem between =
        descending_eigensystem(by_dimension ? row_products(centred_means.transpose()) : row_products(centred_means));
    const Dense along_axes =
        row_products(by_dimension ? residuals : row_products(residuals, centred_means), between.vectors);
    // Centring leaves K − 1 directions.
    const Eigen::Index axes = std::min(centred_means.rows() - 1, along_axes.cols());
    double sum = 0;
    for (Eigen::Index axis = 0; axis < axes && between.values[axis] > 0; ++axis) {
        sum += along_axes.col(axis).squaredNorm() / std::pow(between.values[axis], by_dimension ? 1 : 2);
    }
    return between.values[0] > 0 ? sum / residuals.rows() : undefined;
}

double effective_rank(const Dense& residuals) {
    const std::vector<double> values = descending_eigenvalues(
        residuals.rows() <= residuals.cols() ? row_products(residuals) : row_products(residuals.transpose()));
    const double total = residuals.squaredNorm();
    double entropy = 0;
    for (const double value : values) {
        entropy -= value > 0 ? value / total * std::log(value / total) : 0;
    }
    return total > 0 ? std::exp(entropy) : undefined;
}

double nearest_mean_agreement(const Dense& points, const Dense& means, const Dense& logits, const Classes& classes) {
    double agreeing = 0;
    for (Eigen::Index row = 0; row < points.rows(); ++row) {
        Eigen::Index nearest = 0;
        Eigen::Index predicted = 0;
        (means.rowwise() - points.row(row)).rowwise().squaredNorm().minCoeff(&nearest);
        logits.row(row).maxCoeff(&predicted);
        agreeing += classes.labels[nearest] == predicted ? 1 : 0;
    }
    return agreeing / points.rows();
}

} // namespace

ClassGeometry class_geometry(const Matrix& embeddings, std::span<const int> labels, const Matrix& logits) {
    if (labels.size() != embeddings.rows || (!logits.empty() && logits.rows != embeddings.rows)) {
        throw InputError("{} rows of embeddings come with {} labels and {} rows of logits", embeddings.rows,
                         labels.size(), logits.rows);
    }
    const Classes classes(labels);
    const Dense points = to_dense(embeddings)(classes.rows, Eigen::placeholders::all);
    if (classes.labels.size() < 2 || points.size() == 0 || !points.allFinite()) {
        return {};
    }
    const Dense means = classes.means(points);
    const Dense residuals = points - means(classes.of_row, Eigen::placeholders::all);
    ClassGeometry result{.nc1 = within_over_between(residuals, about_mean(means)),
                         .residual_rank = effective_rank(residuals)};
    if (classes.labels.size() > 2) {
        result.nc2 = means_from_simplex(about_mean(means));
    }
    if (std::cmp_less(classes.labels.back(), logits.columns)) {
        const Dense outputs = to_dense(logits)(classes.rows, Eigen::placeholders::all);
        // The last layer is affine, so its centred class means are MWᵀ, with M taken from the vectors that enter it.
        result.nc3 =
            distance_from_simplex(about_mean(classes.means(outputs(Eigen::placeholders::all, classes.labels))));
        result.nc4 = nearest_mean_agreement(points, means, outputs, classes);
    }
    return result;
}

Matrix logits_by_label(const Matrix& logits, const std::vector<std::string>& logit_names,
                       const std::vector<std::string>& label_names) {
    if (logit_names.size() != logits.columns || label_names.size() != logits.columns) {
        return {};
    }
    std::map<std::string, std::size_t> outputs;
    for (std::size_t output = 0; output < logit_names.size(); ++output) {
        outputs.try_emplace(ascii_lower(logit_names[output]), output);
    }
    Matrix ordered(logits.rows, logits.columns);
    for (std::size_t label = 0; label < label_names.size(); ++label) {
        const auto output = outputs.find(ascii_lower(label_names[label]));
        if (output == outputs.end()) {
            return {};
        }
        for (std::size_t row = 0; row < logits.rows; ++row) {
            ordered.row(row)[label] = logits.row(row)[output->second];
        }
    }
    return ordered;
}

MeasureGroup declare_class_geometry() {
    const auto compute = [](const MeasureInput& input) {
        const ClassGeometry found = class_geometry(*input.vectors, input.labels, *input.logits);
        return std::vector{found.nc1, found.nc2, found.nc3, found.nc4, found.residual_rank};
    };
    return {
        Basis::classes,
        {{"nc1", "NC1", Better::neither,
          "The variance of the vectors within classes, relative to the variance between the class means. It approaches "
          "0 as each class collapses to a point (neural collapse). Learning the task lowers it too, so a fall need not "
          "be harmful."},
         {"nc2", "NC2", Better::neither,
          "How far the centred class means are from a regular simplex, in which all have the same length and the same "
          "angle to each other. It is 0 for a perfect simplex, and undefined for two classes."},
         {"nc3", "NC3", Better::neither,
          "How far the weights of the head's last layer are from alignment with the class means of that layer's input. "
          "It is 0 when both form the same regular simplex. It is computed from a trained head's logits, so it is the "
          "same for every layer and pooling."},
         {"nc4", "NC4", Better::neither,
          "The share of examples for which the head predicts the class whose mean vector is nearest. It approaches 1 "
          "under neural collapse. It measures agreement, so it can be high when both are wrong."},
         {"residual_rank", "Residual rank", Better::higher,
          "The effective rank of the within-class covariance: roughly how many directions the vectors still vary in "
          "once their class means are subtracted. Noise raises it as much as useful information does."}},
        compute};
}

} // namespace eigenscope::analysis
