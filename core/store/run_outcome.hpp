#pragma once

#include "core/spec/splits.hpp"
#include "core/store/format.hpp"

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

namespace eigenscope::store {

/// By metric. Those in per cent are fractions here.
using Scores = std::map<std::string, double>;

/// How spread out n vectors of the top layer are.
struct Diversity {
    std::size_t n = 0;
    /// The 20 largest of the uncentred Gram matrix.
    std::vector<double> eigenvalues;
    /// By k: 5, 10 and 20.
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

struct TransferScores {
    Scores tuned;
    Scores pretrained;
};

/// What DirectProbe found in a split's [CLS] vectors.
struct ClusterSummary {
    std::size_t clusters = 0;
    /// Between the hulls of two clusters with different labels.
    double least_distance = undefined;
    /// Identical points with different labels.
    std::size_t conflicts = 0;
};

/// A point on the line from the pre-trained weights to the tuned ones.
struct MixedModel {
    /// The tuned weights' share.
    double mix = 0;
    Scores scores;
    /// Of [CLS] on the probe rows.
    double rankme = undefined;
};

template <typename Value>
using BySplit = std::map<spec::SplitName, Value>;

/// What the engine measured, which is whole once the run has finished.
struct RunOutcome {
    /// On all of a split's rows.
    BySplit<Scores> scores;
    /// What a model that ignored the text would score, such as by the training rows' commonest class.
    BySplit<Scores> majority_scores;
    /// By the metric and threshold that the run was launched with. A study judges it by its own.
    bool failed = false;
    spec::SplitName failed_on;
    /// On the split's probe rows.
    BySplit<PooledDiversity> diversity;
    BySplit<PooledDiversity> pretrained_diversity;
    /// The share of rows that fill `max_length`, the training rows too.
    BySplit<double> truncated;
    /// With [MEAN] fed to the head.
    BySplit<Scores> scores_from_mean;
    BySplit<double> cls_mean_cosine;
    BySplit<ClusterSummary> clusters;
    /// By the loss that the head was retrained with: none, reweight or poe.
    std::map<std::string, BySplit<Scores>> retrained_heads;
    /// Transfer to other tasks, by their names: with a logistic regression, and with a trained layer.
    std::map<std::string, TransferScores> probes;
    std::map<std::string, TransferScores> trained_probes;
    /// For WiSE-FT, in ascending order of `mix`.
    BySplit<std::vector<MixedModel>> interpolation;
    /// By method, in the units of `lambda`, which is what a `strength` came to.
    std::map<std::string, double> penalty_weights;
    /// With a method's own; 0 where it was not recorded.
    std::int64_t trainable_parameters = 0;
    /// Where the best step on the held-out rows was kept: that step, and the last that was trained. Otherwise 0.
    int best_step = 0;
    int last_trained_step = 0;
    /// Summed over the updates.
    double training_seconds = 0;
    std::int64_t training_tokens = 0;
    /// The bytes of each file that results rest on, by its path in the run's folder. Release 0.1.0 left it empty.
    std::map<std::string, std::uint64_t> files;

    /// NaN where there is none.
    double score(const spec::SplitName& split, const std::string& metric) const;
    /// The held-out rows, or without any the evaluation rows.
    spec::SplitName judged_split() const {
        return scores.contains(spec::holdout_split) ? spec::holdout_split : spec::eval_split;
    }
};

} // namespace eigenscope::store
