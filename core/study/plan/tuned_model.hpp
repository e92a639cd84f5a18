#pragma once

#include "core/study/plan/trainer_folder.hpp"
#include "core/study/tasks/task_data.hpp"

// An [[import]] with the key `tuned`: any model, to be compared with the study's own.
namespace eigenscope::study {

/// The folder to read that model's configuration from. It fetches no weights.
std::filesystem::path described_folder(const std::string& tuned, const std::filesystem::path& base,
                                       const Progress& progress);

/// A Trainer's folder keeps its steps, and any other model becomes a lone checkpoint. Throws InputError if the model
/// cannot be loaded.
TrainerFolder open_tuned_model(const ImportEntry& entry, const PlannedModel& base, const Progress& progress);

/// The checkpoint's head if it can be scored on the task, or can at least label texts that have none. Otherwise the
/// result has no outputs.
Head compared_head(const spec::ModelConfig& tuned, const std::vector<std::string>& head_labels, const TaskData& task);

} // namespace eigenscope::study
