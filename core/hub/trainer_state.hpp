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
    /// Whether training was to end there, as it may early.
    bool stopped = false;
    /// The finite numbers of each line of its log that has a training loss.
    std::vector<std::map<std::string, double>> losses;
};

/// Throws InputError.
TrainerState read_trainer_state(const std::filesystem::path& checkpoint);

} // namespace eigenscope::hub
