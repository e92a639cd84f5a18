#pragma once

#include "core/spec/model_config.hpp"
#include "core/spec/parameter.hpp"

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace eigenscope::spec {

/// The keys of a study's [training] table.
std::vector<Parameter> training_parameters(const ModelConfig& model);

// The next three functions also accept the incomplete settings of an imported or a recorded run.

/// Returns the length that rows are padded to for [MEAN], or 0 for no padding.
int padded_length(const Values& training);

/// Returns nothing if the checkpoint's pooling applies.
std::optional<Pooling> stated_head_pooling(const Values& training);

/// Returns false if `follow_checkpoint` is absent.
bool follows_checkpoint(const Values& training);

/// The schedule on which a run that keeps its best step scores the held-out rows. It also scores them after its last
/// update.
struct Checks {
    int interval;
    /// 0 turns early stopping off.
    int patience;
};

/// Returns nothing for a run that keeps its last step.
std::optional<Checks> checks_of(const Values& training, std::size_t rows);

/// The keys of [training], as typed members.
struct TrainingSettings {
    int epochs;
    int batch_size;
    /// 0 takes the whole batch at once.
    int micro_batch_size;
    double learning_rate;
    std::optional<double> head_learning_rate;
    double layer_decay;
    double warmup_ratio;
    double weight_decay;
    /// 0 turns clipping off.
    double max_grad_norm;
    int max_length;
    bool shuffle;
    std::string precision;
    std::string device;
    /// Overrides every dropout of the model.
    std::optional<double> dropout;
    std::optional<Pooling> head_pooling;
    /// Whether `head_start` is "linear".
    bool linear_head_start = false;
    /// "none", "reweight" or "poe".
    std::string debias;
    /// The divisor of a batch's reweighted losses: "weights" for the sum of the weights, or "batch" for the batch size.
    std::string debias_scale;
    bool standardise;
    bool follow_checkpoint;
    double cosine_scale = 0;
    /// Whether `similarity_loss` is "mse".
    bool fits_cosines = false;

    /// Takes values that were resolved against `training_parameters`.
    explicit TrainingSettings(const Values& resolved);

    /// Returns the model's configuration with these settings applied.
    ModelConfig applied_to(ModelConfig model) const;
    int steps_per_epoch(std::size_t rows) const;
    int total_steps(std::size_t rows) const { return epochs * steps_per_epoch(rows); }
    bool operator==(const TrainingSettings&) const = default;
};

} // namespace eigenscope::spec
