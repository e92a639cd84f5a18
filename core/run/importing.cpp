#include "core/run/importing.hpp"

#include "core/run/probing.hpp"
#include "core/run/recorder.hpp"

#include <nlohmann/json.hpp>

namespace eigenscope::run {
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

/// Each logged loss is the Trainer's mean since the line before, and includes any penalty of the user's.
std::vector<store::StepEvent> logged_steps(const std::filesystem::path& state_file) {
    std::vector<store::StepEvent> steps;
    try {
        const auto state = nlohmann::json::parse(with_nulls(read_file(state_file)));
        for (const auto& line : state.at("log_history")) {
            const auto number = [&](const char* key) {
                return line.contains(key) && line[key].is_number() ? line[key].get<double>() : store::undefined;
            };
            if (line.contains("loss")) {
                steps.push_back({.step = line.at("step").get<int>(),
                                 .loss = number("loss"),
                                 .task_loss = number("loss"),
                                 .learning_rate = number("learning_rate"),
                                 .gradient_norm = number("grad_norm")});
            }
        }
    } catch (const nlohmann::json::exception& error) {
        throw InputError("{} is not a Trainer's state: {}", state_file.string(), error.what());
    }
    return steps;
}

} // namespace

void import_run(RunContext& context) {
    const auto& source = *context.configuration.imported;
    const auto load = [&](const std::filesystem::path& folder) {
        return std::make_unique<train::LoadedModel>(folder, context.setting("device"), context.setting("precision"));
    };
    auto model = load(context.configuration.model.folder);
    context.record_model(*model);
    const TokenisedRows no_training;
    Recorder recorder(context, *model, no_training, std::nullopt);
    probe_pretrained(context, *model);

    for (const auto& step : logged_steps(source.checkpoint_folder(source.steps.back()) / "trainer_state.json")) {
        recorder.append(step);
    }
    for (const int step : source.steps) {
        model.reset();
        model = load(source.checkpoint_folder(step));
        context.pulse.set_step(step, store::undefined);
        step < source.steps.back() ? recorder.snapshot(*model, step) : recorder.finish(*model);
    }
    context.record_model(*model);
}

} // namespace eigenscope::run
