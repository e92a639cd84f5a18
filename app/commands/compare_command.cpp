#include "app/commands/commands.hpp"
#include "app/commands/launching.hpp"
#include "app/commands/model_options.hpp"
#include "app/commands/read_options.hpp"
#include "app/terminal.hpp"
#include "core/launch/inference/inference.hpp"
#include "core/results/findings/finding.hpp"
#include "core/study/templates/comparison.hpp"

#include <CLI/CLI.hpp>

namespace eigenscope::app {

namespace {

struct CompareOptions {
    study::Comparison comparison;
    ModelOptions runtime;
    std::string workspace;
    bool trace = false;
    bool json = false;
};

void trace_compared(const results::Source& source, const Progress& progress) {
    const launch::Inference inference(source.cache->workspace());
    for (const store::StudyRun& run : source.study().runs) {
        if (const auto& record = source.record(run.id); record.has_other_architecture()) {
            progress.note(fmt::format("{} has no path back, as its architecture is not the base model's.", run.series));
        } else if (record.status == store::Status::finished && record.configuration.task.path_points == 0) {
            progress.note(fmt::format("Tracing {} back to the base model's weights", run.series));
            inference.trace(run.id, {.stop = progress.stop});
        }
    }
}

void compare(CompareOptions options) {
    const Progress progress = terminal_progress();
    options.comparison.precision = options.runtime.precision;
    options.comparison.device = options.runtime.device;
    const auto export_run = [&](const std::filesystem::path& run, const std::filesystem::path& folder) {
        launch::Inference(store::Workspace::of_run(run)).export_model(store::RunFolder(run).read().id, folder, {}, {});
    };
    const study::StudyFile study = study::comparison_study(options.comparison, options.workspace, export_run, progress);
    launch_study(study, {.workspace = options.workspace}, [&](results::Source source) {
        if (options.trace) {
            trace_compared(source, progress);
            source = results::open_source(source.cache->workspace(), study.name);
        }
        const auto findings = results::findings_of(source, results::Differences::main, progress);
        print(options.json ? results::findings_json(findings) : results::findings_text(findings, false));
    });
}

} // namespace

void add_compare_command(CLI::App& program) {
    const auto options = std::make_shared<CompareOptions>();
    study::Comparison& asked = options->comparison;
    auto& command =
        *program.add_subcommand("compare", "Say what changed between a base model and tuned ones, without training");
    command
        .add_option("BASE", asked.base,
                    "The model before fine-tuning: a hub id, a folder, an adapter, a Trainer's folder or a run")
        ->required();
    command.add_option("TUNED", asked.tuned, "One or more models after it, in any of those forms")->required();
    command
        .add_option("--workspace", options->workspace,
                    "The folder that stores the comparison, which is created if it does not exist")
        ->required();
    command
        .add_option("--texts", asked.texts,
                    "The texts to compare the models on, with or without labels (default: the general set)")
        ->type_name("FILE");
    command
        .add_option("--retention", asked.retention,
                    "A search, similarity or classification task that the models must still do; may be repeated")
        ->type_name("FILE")
        ->allow_extra_args(false);
    command.add_flag("--trace", options->trace, "Also score mixes of each model's weights with the base model's");
    command.add_option("--name", asked.name, "The name of the study (default: from the models and the texts)");
    command
        .add_option("--head-labels", asked.head_labels,
                    "The texts' label for each output of the tuned models' heads, in order and parted by commas")
        ->delimiter(',')
        ->allow_extra_args(false);
    command.add_option("--max-length", asked.max_length,
                       "The number of tokens that texts are cut to (default: 512, or what every model reads)");
    add_runtime_options(command, options->runtime);
    add_text_options(command, asked.reading);
    add_label_options(command, asked.reading);
    command.add_flag("--no-labels", asked.reading.ignore_labels, "Read only the texts, and ignore any labels")
        ->excludes("--label");
    command.add_flag("--json", options->json, "Print the findings as a JSON list");
    command.callback([options] { compare(*options); });
}

} // namespace eigenscope::app
