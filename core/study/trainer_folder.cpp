#include "core/study/trainer_folder.hpp"

#include "core/base/strings.hpp"
#include "core/hub/model_hash.hpp"

#include <algorithm>

namespace eigenscope::study {
namespace {

std::string architecture_text(const spec::ModelConfig& model) {
    return fmt::format("{} with {} of width {}", model.family, counted(model.layers, "layer"), model.hidden_size);
}

std::vector<int> checkpoint_steps(const std::filesystem::path& folder) {
    constexpr std::string_view prefix = "checkpoint-";
    std::vector<int> steps;
    std::error_code failure;
    for (const auto& entry : std::filesystem::directory_iterator(folder, failure)) {
        const auto name = entry.path().filename().string();
        const auto step = name.starts_with(prefix) ? parse_integer(name.substr(prefix.size())) : std::nullopt;
        if (step > 0 && entry.is_directory()) {
            steps.push_back(static_cast<int>(*step));
        }
    }
    if (steps.empty()) {
        throw InputError("{}; name the Trainer's output_dir",
                         failure ? failure.message() : "it has no checkpoint-N folder");
    }
    std::ranges::sort(steps);
    return steps;
}

} // namespace

TrainerFolder open_trainer_folder(const std::filesystem::path& folder, const spec::ModelConfig& base,
                                  const Progress& progress) {
    TrainerFolder opened{.source = {folder, checkpoint_steps(folder)}};

    for (const int step : opened.source.steps) {
        const auto checkpoint = opened.source.checkpoint_folder(step);
        if (std::filesystem::exists(checkpoint / "adapter_config.json")) {
            throw InputError("checkpoint-{} holds a peft adapter; merge it into its model and save that", step);
        }
        const auto config = spec::read_model_config(checkpoint);
        if (architecture_text(config) != architecture_text(base)) {
            throw InputError("checkpoint-{} is a {}, but the base model is a {}; name the model that it started from",
                             step, architecture_text(config), architecture_text(base));
        }
        if (config.head_labels.empty()) {
            throw InputError("checkpoint-{} is not a sequence classifier", step);
        }
        opened.head_labels = config.head_labels;
        opened.hashes[fmt::format("checkpoint-{}_sha256", step)] = hub::model_hash(checkpoint, {}, progress);
    }

    return opened;
}

} // namespace eigenscope::study
