#pragma once

#include "core/study/settings/model_choice.hpp"

namespace eigenscope::study {

/// A Hugging Face Trainer's output folder, looked over before it is imported.
struct TrainerFolder {
    store::ImportSource source;
    /// This exceeds the source's last step if the Trainer has not finished.
    int total_steps = 0;
    /// The configuration of the checkpoint that is scored.
    spec::ModelConfig config;
    /// The hash of each checkpoint's configuration and weights, under its key in a run's provenance.
    std::map<std::string, std::string> hashes;
    /// Which checkpoint is scored and why, unless it is plainly the last.
    std::string note;
    /// Whether the scored checkpoint is the one that the Trainer found best.
    bool is_best = false;
};

/// Such as "bert with 12 layers of width 768".
std::string architecture_text(const spec::ModelConfig& model);

/// Whether the folder has a checkpoint-N folder.
bool is_trainer_folder(const std::filesystem::path& folder);
/// The folder of the model that a Trainer left at the top of its folder, or else of its last checkpoint.
std::filesystem::path final_checkpoint(const std::filesystem::path& folder);

/// `checkpoint` is "best", "last", a step, or empty for the one that the Trainer kept. Throws InputError if the folder
/// has no checkpoint-N folders, or they are not classifiers built on the `model`.
TrainerFolder open_trainer_folder(const std::filesystem::path& folder, const std::string& checkpoint,
                                  const PlannedModel& model, const Progress& progress);

} // namespace eigenscope::study
