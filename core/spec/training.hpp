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

/// The length that rows are padded to for [MEAN], or 0 for none. Takes the stored settings of any release.
int padded_length(const Values& training);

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
    /// "none", "reweight" or "poe".
    std::string debias;
    /// What divides reweighted losses: "weights" for their sum, or "batch" for its size.
    std::string debias_scale;

    /// From values resolved against `training_parameters`.
    explicit TrainingSettings(const Values& resolved);

    /// The configuration with the dropout that these settings ask for.
    ModelConfig applied_to(ModelConfig model) const;
    int steps_per_epoch(std::size_t rows) const;
    int total_steps(std::size_t rows) const { return epochs * steps_per_epoch(rows); }
};

} // namespace eigenscope::spec
