#include "core/hub/trainer_state.hpp"

#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/base/strings.hpp"

#include <nlohmann/json.hpp>

namespace eigenscope::hub {
namespace {

/// Python writes numbers that are not finite as bare words, which JSON lacks.
std::string with_nulls(std::string text) {
    for (const std::string_view word : {": NaN", ": Infinity", ": -Infinity"}) {
        for (auto at = text.find(word); at != std::string::npos; at = text.find(word, at)) {
            text.replace(at, word.size(), ": null");
        }
    }
    return text;
}

} // namespace

TrainerState read_trainer_state(const std::filesystem::path& checkpoint) {
    using Pointer = nlohmann::json::json_pointer;
    const auto file = checkpoint / trainer_state_name;
    try {
        const auto json = nlohmann::json::parse(with_nulls(read_file(file)));
        TrainerState state{
            .max_steps = json.value("max_steps", 0),
            .stopped = json.value(Pointer("/stateful_callbacks/TrainerControl/args/should_training_stop"), false)};
        // The checkpoint's path is from the machine that trained, so only its step is used.
        if (const auto best = json.value("best_model_checkpoint", nlohmann::json()); best.is_string()) {
            state.best_step = static_cast<int>(parse_integer(split(best.get<std::string>(), '-').back()).value_or(0));
        }
        for (const auto& line : json.at("log_history")) {
            if (!line.contains("loss")) {
                continue;
            }
            auto& numbers = state.losses.emplace_back();
            numbers["step"] = line.at("step");
            for (const auto& [key, value] : line.items()) {
                if (value.is_number()) {
                    numbers[key] = value;
                }
            }
        }
        return state;
    } catch (const nlohmann::json::exception& error) {
        throw InputError("{} is not a Trainer's state: {}", file.string(), error.what());
    }
}

} // namespace eigenscope::hub
