#include "core/run/importing.hpp"

#include "core/hub/adapter.hpp"
#include "core/hub/trainer_state.hpp"
#include "core/run/evaluating.hpp"
#include "core/run/models/model_source.hpp"
#include "core/run/recorder.hpp"
#include "core/run/retention_checks.hpp"
#include "core/spec/training.hpp"

#include <algorithm>

namespace eigenscope::run {
namespace {

/// Each logged loss is the Trainer's mean since the previous log line, and includes any penalty that the user added.
std::vector<store::StepEvent> logged_steps(const store::ImportSource& source) {
    // A model at the top of the folder may have no Trainer state file beside it.
    const auto has_state = [&](int step) { return exists(source.checkpoint_folder(step) / hub::trainer_state_name); };
    const auto latest = std::find_if(source.steps.rbegin(), source.steps.rend(), has_state);
    std::vector<store::StepEvent> steps;
    if (latest == source.steps.rend()) {
        return steps;
    }
    for (const auto& line : hub::read_trainer_state(source.checkpoint_folder(*latest)).losses) {
        const auto number = [&](const char* key) { return line.contains(key) ? line.at(key) : store::undefined; };
        if (number("step") <= source.steps.back()) {
            steps.push_back({.step = static_cast<int>(number("step")),
                             .loss = number("loss"),
                             .task_loss = number("loss"),
                             .learning_rate = number("learning_rate"),
                             .gradient_norm = number("grad_norm")});
        }
    }
    return steps;
}

} // namespace

bool import_run(RunContext& context) {
    const auto& source = *context.configuration.imported;
    const auto load = [&](const std::filesystem::path& folder, bool follow) {
        return std::make_unique<train::LoadedModel>(folder, context.setting("device"), context.setting("precision"),
                                                    std::nullopt, follow);
    };
    const auto& base = context.configuration.model.folder;
    auto model = load(base, spec::follows_checkpoint(context.configuration.training));
    context.record_model(*model);
    const TokenisedRows no_training;
    Recorder recorder(context, *model, no_training, std::nullopt);
    evaluate_pretrained(context, recorder, *model);

    context.read_tokenizer(tokenizer_folder(context.workspace, context.configuration));
    recorder.tokenise_splits();
    for (const auto& step : logged_steps(source)) {
        recorder.append(step);
    }
    for (const int step : source.steps) {
        model.reset();
        model = load(hub::loadable_checkpoint(source.checkpoint_folder(step), base), true);
        context.heartbeat.set_step(step, store::undefined);
        if (step < context.record.total_steps) {
            for (const auto& set : cheap_retention_tasks(context)) {
                recorder.append(check_retention(context, *model, step, set));
            }
            recorder.take_snapshot(*model, step, recorder.encode_splits(*model, Coverage::probe_rows));
        } else {
            evaluate_tuned(context, recorder, *model, recorder.finish(*model));
        }
    }
    context.record_model(*model);
    if (source.steps.back() < context.record.total_steps) {
        context.record.error = "its Trainer had not finished; run the study again once it has";
    }
    return source.steps.back() == context.record.total_steps;
}

} // namespace eigenscope::run
