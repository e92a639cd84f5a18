#pragma once

#include "core/store/run_configuration.hpp"

#include <filesystem>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace eigenscope::store {

/// Of every file in a workspace. A higher one is refused.
inline constexpr int format_version = 1;

/// Throws InputError for a file of a later release.
void check_version(int version, const std::filesystem::path& path);

/// Stored as null.
inline constexpr double undefined = std::numeric_limits<double>::quiet_NaN();

enum class Status { queued, running, paused, stopped, interrupted, finished, error };

std::string_view status_name(Status status);

/// Fractions by metric: accuracy, f1, macro_f1, micro_f1, mcc.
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

/// A penalty whose gradient is out of proportion to the task's.
struct PenaltyWarning {
    std::string method;
    /// "idle" or "overwhelming".
    std::string kind;
    /// With the setting to change.
    std::string text;

    bool operator==(const PenaltyWarning&) const = default;
};

struct RunRecord {
    std::string id;
    std::string method;
    std::int64_t seed = 0;
    Status status = Status::queued;
    /// Why the status is `error`.
    std::string error;
    /// The update that was refused because its loss or gradient was not finite, or 0.
    int non_finite_step = 0;
    /// That update's batch, as positions among the source file's rows.
    std::vector<std::int64_t> non_finite_rows;
    /// Finished, but no better than the majority class on the split `failed_on`.
    bool failed = false;
    std::string failed_on;
    /// By split, on all of its rows, once finished.
    std::map<std::string, Scores> scores;
    /// What always predicting the training rows' commonest class would score.
    std::map<std::string, Scores> majority_scores;
    /// By split, on its probe rows, once finished.
    std::map<std::string, PooledDiversity> diversity;
    std::map<std::string, PooledDiversity> pretrained_diversity;
    /// By split: the scores with [MEAN] fed to the head, and the mean cosine between [CLS] and [MEAN].
    std::map<std::string, Scores> scores_from_mean;
    std::map<std::string, double> cls_mean_cosine;
    std::map<std::string, ClusterSummary> clusters;
    /// By the loss that the head was retrained with (none, reweight or poe), and then by split.
    std::map<std::string, std::map<std::string, Scores>> retrained_heads;
    /// By the task probed.
    std::map<std::string, TransferScores> probes;
    std::map<std::string, TransferScores> trained_probes;
    /// For WiSE-FT: by split, in ascending order of `mix`.
    std::map<std::string, std::vector<MixedModel>> interpolation;
    /// By method, in the units of `lambda`, which is what a `strength` came to.
    std::map<std::string, double> penalty_weights;
    /// As of the latest look at the gradients.
    std::vector<PenaltyWarning> warnings;
    /// With a method's own; 0 where it was not recorded.
    std::int64_t trainable_parameters = 0;
    /// Updates done as of the last change of status; while running, as of the last heartbeat.
    int step = 0;
    int total_steps = 0;
    /// Summed over the updates, once finished.
    double training_seconds = 0;
    std::int64_t training_tokens = 0;
    RunConfiguration configuration;
    /// Versions, model revision, data hashes, device, host and times.
    std::map<std::string, std::string> provenance;
    /// The checkpoint's tensors under "loaded", "ignored" and "initialised".
    std::map<std::string, std::vector<std::string>> load_report;
    /// What the user should know, such as that a new head was made.
    std::vector<std::string> notes;

    // Only while running, from the heartbeat.
    std::string activity;
    double seconds_left = undefined;
    /// The last snapshot predicted one class for every row.
    bool single_class = false;

    /// Makes it `queued`, and forgets why it had ended.
    void requeue();
    /// NaN where there is none.
    double score(const std::string& split, const std::string& metric) const;
    /// The held-out rows, or without any the evaluation rows.
    std::string judged_split() const { return scores.contains("holdout") ? "holdout" : "eval"; }
    /// Whether, on the judged split, it predicts one class only or is not above the threshold, which by default is a
    /// point above the majority class.
    bool fails_by(const std::string& metric, std::optional<double> threshold) const;
    /// Why it is `failed`: "no better than the majority class".
    std::string failure_text() const;
};

/// As in run.json.
std::string to_json_text(const RunRecord& run);
std::string to_json_text(const std::vector<RunRecord>& runs);

} // namespace eigenscope::store
