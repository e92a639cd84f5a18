#include "core/run/models/starting_model.hpp"

#include "core/evaluation/interpolation.hpp"
#include "core/run/models/model_check.hpp"
#include "core/run/models/model_source.hpp"
#include "core/run/text_embedding.hpp"

namespace eigenscope::run {

train::TrainingSetup plain_setup(const store::RunPlan& run, const TokenisedRows& training) {
    const auto& configuration = run.configuration;
    return {.task = &train::find_task(configuration.task.kind),
            .model_folder = configuration.model.folder,
            .classes = configuration.task.head_outputs(),
            .keep_head = configuration.task.keeps_head,
            .settings = spec::TrainingSettings(configuration.training),
            .method = "std",
            .seed = static_cast<std::uint64_t>(run.seed),
            .texts = training.tokens,
            .pairs = training.pairs,
            .modules =
                configuration.task.embedding ? modules_for(configuration, *configuration.task.embedding) : std::nullopt,
            .labels = training.labels};
}

void with_starting_model(const store::Workspace& workspace, const store::RunRecord& run, const Progress& progress,
                         const std::function<void(const train::LoadedModel&)>& use) {
    if (const auto obstacle = evaluation::why_no_path(run); !obstacle.empty()) {
        throw InputError("the run {} cannot be mixed with the pre-trained model: {}", run.id, obstacle);
    }
    auto on_cpu = run;
    auto& configuration = on_cpu.configuration;
    configuration.training["device"] = "cpu";
    configuration.training["precision"] = "fp32";
    if (configuration.imported || configuration.task.embedding) {
        use(*model_at_step(workspace, on_cpu, 0, "cpu"));
        return;
    }
    // Training a head may rescale or replace parts of the checkpoint before its first update, so a trainer makes the
    // model.
    configuration.training["debias"] = "none";
    const auto tokenizer = tokenizer_at_step(workspace, configuration, 0);
    check_pretrained(workspace, run, tokenizer, progress);
    const auto rows = RowSource{workspace, configuration, tokenizer, progress}.tokenise(configuration.task.train,
                                                                                        configuration.task.outputs);
    use(train::Trainer(plain_setup(on_cpu, rows), progress).model());
}

} // namespace eigenscope::run
