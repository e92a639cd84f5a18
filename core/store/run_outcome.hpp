#pragma once

#include "core/spec/splits.hpp"
#include "core/store/evaluated_values.hpp"
#include "core/store/format.hpp"

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

namespace eigenscope::store {

/// Scores by metric name. Metrics that are shown as percentages are stored as fractions.
using Scores = std::map<std::string, double>;

/// How spread out n vectors of the top layer are.
struct Diversity {
    std::size_t n = 0;
    /// The 20 largest eigenvalues of the uncentred Gram matrix.
    std::vector<double> eigenvalues;
    /// Geometric and harmonic means of the k largest eigenvalues, for k = 5, 10 and 20.
    std::map<int, double> gm;
    std::map<int, double> hm;
    double rankme = undefined;
    double top10_share = undefined;
    double mean_norm = undefined;
};

struct PooledDiversity {
    Diversity cls;
    Diversity mean;
};

template <typename Value>
using BySplit = std::map<spec::SplitName, Value>;

/// The engine's measurements, which are complete once the run has finished.
struct RunOutcome {
    /// Scores on all of each split's rows.
    BySplit<Scores> scores;
    /// What a model that ignored the text would score, for example by predicting the training rows' commonest class.
    /// For a task that is scored from vectors, these are the pre-trained model's scores.
    BySplit<Scores> majority_scores;
    /// Judged by the metric and threshold that the run was launched with. A study judges the run again by its own
    /// settings.
    bool failed = false;
    spec::SplitName failed_on;
    /// Measured on each split's probe rows.
    BySplit<PooledDiversity> diversity;
    BySplit<PooledDiversity> pretrained_diversity;
    /// The share of rows that reach `max_length`, for each split and for the training rows.
    BySplit<double> truncated;
    /// The results of probing and of every other evaluation.
    EvaluatedValues evaluated;
    /// Each method's penalty weight in the units of `lambda`, also where it was given as a `strength`.
    std::map<std::string, double> penalty_weights;
    /// Includes the parameters that a method adds. It is 0 if it was not recorded.
    std::int64_t trainable_parameters = 0;
    /// If the run kept its best step on the held-out rows, these are that step and the last one trained. Otherwise both
    /// are 0.
    int best_step = 0;
    int last_trained_step = 0;
    /// Summed over the updates.
    double training_seconds = 0;
    std::int64_t training_tokens = 0;
    /// The size in bytes of each file that results depend on, by its path in the run's folder. Release 0.1.0 left it
    /// empty.
    std::map<std::string, std::uint64_t> files;

    /// Returns NaN if the run has no such score.
    double score(const spec::SplitName& split, const std::string& metric) const;
    /// The split that decides whether the run failed: the held-out split if there is one, or else the evaluation split.
    spec::SplitName judged_split() const {
        return scores.contains(spec::holdout_split) ? spec::holdout_split : spec::eval_split;
    }
};

} // namespace eigenscope::store
