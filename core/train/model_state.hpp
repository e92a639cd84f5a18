#pragma once

#include "core/model/export.hpp"
#include "core/model/loading.hpp"
#include "core/train/loaded_model.hpp"
#include "core/train/objective.hpp"

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

namespace eigenscope::train {

/// The state of a LoadedModel, which is also what a Trainer trains.
struct LoadedModel::State {
    /// Declares the model, but fills no weight. `config` is the folder's configuration, perhaps with other dropout
    /// rates.
    State(const std::filesystem::path& folder, const spec::ModelConfig& config, int classes,
          const model::Compute& compute);

    /// Calls model::load_pretrained, and fills the report.
    void load_pretrained(const std::filesystem::path& folder, std::optional<std::uint64_t> new_head_seed,
                         const Progress& progress, model::WeightStorage holding = model::WeightStorage::copies);
    /// Loads the pre-trained weights through the cache `setup.kept`, if there is one.
    void load_pretrained(const TrainingSetup& setup, std::optional<std::uint64_t> new_head_seed,
                         const Progress& progress);

    std::string original_config;
    model::Model model;
    /// Empty while no method has touched the model.
    std::optional<Objective> objective;
    /// Applied to the head's outputs everywhere but in training.
    model::LabelUnits units;
    LoadReport report;
    Runtime runtime;
};

} // namespace eigenscope::train
