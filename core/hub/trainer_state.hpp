#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace eigenscope::hub {

constexpr const char* trainer_state_name = "trainer_state.json";

/// What a Hugging Face Trainer records beside a checkpoint. A step that it does not state is 0.
struct TrainerState {
    int max_steps = 0;
    int best_step = 0;
    /// Whether the Trainer was about to stop at this checkpoint, which may be before `max_steps`.
    bool stopped = false;
    /// The finite numbers of each log entry that has a training loss.
    std::vector<std::map<std::string, double>> losses;
};

/// Throws InputError if the file is missing or is not a Trainer's state.
TrainerState read_trainer_state(const std::filesystem::path& checkpoint);

} // namespace eigenscope::hub
