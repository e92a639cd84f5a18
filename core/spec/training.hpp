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

// The next three also take the few settings of an imported or a recorded run.

/// The length that rows are padded to for [MEAN], or 0 for none.
int padded_length(const Values& training);

/// Nothing where the checkpoint's own holds.
std::optional<Pooling> stated_head_pooling(const Values& training);

/// False where the setting is absent.
bool follows_checkpoint(const Values& training);

/// When a run that keeps its best step looks at the held-out rows. It also does after its last update.
struct Checks {
    int interval;
    /// 0 never stops early.
    int patience;
};

/// Nothing for a run that keeps its last step.
std::optional<Checks> checks_of(const Values& training, std::size_t rows);

/// Those keys, typed.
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
    /// "none", "reweight" or "poe".
    std::string debias;
    /// What divides reweighted losses: "weights" for their sum, or "batch" for its size.
    std::string debias_scale;
    bool standardise;
    bool follow_checkpoint;

    /// From values resolved against `training_parameters`.
    explicit TrainingSettings(const Values& resolved);

    /// The configuration as these settings change it.
    ModelConfig applied_to(ModelConfig model) const;
    int steps_per_epoch(std::size_t rows) const;
    int total_steps(std::size_t rows) const { return epochs * steps_per_epoch(rows); }
    bool operator==(const TrainingSettings&) const = default;
};

} // namespace eigenscope::spec
