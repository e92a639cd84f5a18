// eigenscope-engine: the one program that links LibTorch. `eigenscope` starts it.

#include "app/commands/doctor_command.hpp"
#include "app/commands/model_options.hpp"
#include "app/commands/read_options.hpp"
#include "app/commands/trace_command.hpp"
#include "app/terminal.hpp"
#include "core/base/audience.hpp"
#include "core/base/files.hpp"
#include "core/base/strings.hpp"
#include "core/hub/model.hpp"
#include "core/model/hardware.hpp"
#include "core/model/nvidia_driver.hpp"
#include "core/results/report/model_card.hpp"
#include "core/run/inference/embedding.hpp"
#include "core/run/inference/lower_layers.hpp"
#include "core/run/inference/prediction.hpp"
#include "core/run/inference/text_answers.hpp"
#include "core/run/models/model_source.hpp"
#include "core/run/worker/execute.hpp"
#include "core/run/worker/worker.hpp"
#include "core/spec/training.hpp"
#include "core/store/outputs.hpp"
#include "core/text/tokenizer.hpp"
#include "core/train/devices.hpp"

#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

namespace eigenscope::app {
namespace {

struct EngineArguments : ModelOptions {
    int step = 0;
    std::string split;
};

void note_load_report(const train::LoadReport& report, const Progress& progress) {
    progress.note(fmt::format("{} tensors loaded", report.loaded.size()));
    for (const auto& [what, names] :
         {std::pair("ignored", &report.ignored), {"newly initialised", &report.initialised}}) {
        if (!names->empty()) {
            progress.note(fmt::format("{}: {}", what, join(*names)));
        }
    }
}

/// Checks the model's configuration and tokeniser first, so that the weights of an unusable model are not downloaded.
void check_before_download(const EngineArguments& arguments, const Progress& progress) {
    if (std::filesystem::exists(arguments.model)) {
        return;
    }
    auto quiet = progress;
    quiet.on_note = nullptr;
    const auto config = spec::read_checked_config(hub::resolve_model(arguments.model, hub::Need::config, quiet).folder);
    if (arguments.max_length) {
        spec::resolve(spec::training_parameters(config), {{"max_length", *arguments.max_length}});
    }
    const text::Tokenizer tokenizer(hub::resolve_model(arguments.model, hub::Need::tokenizer, quiet).folder);
}

void embed(const EngineArguments& arguments) {
    // Embeddings may be kept beside a model and written again, but TensorFlow's weights are HDF5 files too.
    store::guard_output(arguments.out, {arguments.file, store::holds_embeddings(arguments.out) ? "" : arguments.model});
    const auto progress = terminal_progress();
    const auto dataset = read_with_notes(arguments.file, arguments.reading, progress);
    check_before_download(arguments, progress);
    const run::ModelSource source(arguments.model, arguments.device, arguments.precision, progress);
    note_load_report(source.model().load_report(), progress);
    const auto set = run::embed_dataset(source, dataset, arguments.max_length, arguments.mean_padding, progress);
    // Finite weights can still overflow.
    const auto& values = set.mean.values;
    if (const auto bad = std::ranges::find_if(values, [](float value) { return !std::isfinite(value); });
        bad != values.end()) {
        throw InputError("{} gives NaN or infinity for row {} (counted from 1), as after training that diverged; use "
                         "an earlier checkpoint",
                         arguments.model, (bad - values.begin()) / set.mean.columns + 1);
    }
    store::write_embedding_set(arguments.out, set);
}

/// By default, a run's model uses the text columns, length and precision that it was trained with.
void predict(EngineArguments arguments, const CLI::App& command) {
    const auto progress = terminal_progress();
    std::vector<std::string> text_columns;
    if (const store::RunFolder folder(arguments.model); folder.exists()) {
        const auto settings = folder.read().configuration;
        text_columns = settings.task.text_columns;
        if (command.count("--precision") == 0) {
            arguments.precision = spec::choice_of(settings.training, "precision");
        }
    }
    data::RowStream rows(arguments.file, arguments.reading, text_columns, progress);
    const auto note_on_file = [&](const std::string& note) {
        progress.note(fmt::format("{}: {}", std::filesystem::path(arguments.file).filename().string(), note));
    };
    std::ranges::for_each(rows.notes(), note_on_file);
    check_before_download(arguments, progress);
    run::ModelSource source(arguments.model, arguments.device, arguments.precision, progress);
    if (!arguments.kind.empty()) {
        source.take_kind(analysis::find_task_kind(arguments.kind));
    } else if (!source.states_kind()) {
        progress.note("The model's config.json has no problem_type, so each row gets one class; add --kind multi-label "
                      "if it was trained on sets of labels.");
    }
    restrict_standard_output();
    const int length = arguments.max_length ? *arguments.max_length : source.usual_length();
    if (const auto cut = run::predict_rows(source, rows, length, print, progress); cut > 0) {
        note_on_file(fmt::format("Cut {} to {} tokens; {}.", counted(cut, "row"), length,
                                 length < source.model().longest_row() ? "a larger --max-length reads more"
                                                                       : "the model takes no more"));
    }
}

void export_model(const EngineArguments& arguments) {
    const auto progress = terminal_progress();
    run::ModelSource source(arguments.model, "cpu", "fp32", progress);
    if (arguments.mix) {
        source.mix_with_pretrained(*arguments.mix, progress);
    }
    source.export_to(arguments.out, progress);
    if (const store::RunFolder run(arguments.model); run.exists()) {
        write_file(std::filesystem::path(arguments.out) / "README.md", results::model_card(run.read(), arguments.mix));
    }
    for (const std::filesystem::path folder : {arguments.out, arguments.out + "/base"}) {
        for (const auto& [file, ability] :
             {std::pair("mean_pooled.py", "reads the mean"), {"offset_head.py", "can add the labels' offset"}}) {
            if (exists(folder / file)) {
                progress.note(fmt::format("transformers has no head of this family that {}, so the folder brings one: "
                                          "load it with trust_remote_code=True",
                                          ability));
            }
        }
    }
}

void add_user_commands(CLI::App& program, EngineArguments& arguments) {
    const auto commands = declare_model_commands(program, arguments);
    commands.embed->callback([&] { embed(arguments); });
    commands.export_model->callback([&] { export_model(arguments); });
    commands.trace->callback([&] { run_trace(arguments.model, arguments.points); });
    commands.predict->callback([&arguments, commands] { predict(arguments, *commands.predict); });
    commands.doctor->callback([&] { run_doctor(arguments.json); });
}

void add_queue_commands(CLI::App& program, EngineArguments& arguments) {
    auto& training = *program.add_subcommand("train", "Train one queued run of a workspace");
    training.add_option("RUN", arguments.model, "The run's folder in its workspace")
        ->required()
        ->check(CLI::ExistingDirectory);
    training.callback([&] {
        run::WorkerCache worker_cache;
        run::execute(arguments.model, worker_cache, stop_on_signals());
    });

    auto& working = *program.add_subcommand("work", "Train the runs whose ids a queue sends on standard input");
    working.add_option("WORKSPACE", arguments.model, "The workspace folder")->required();
    working.callback([&] { run::work(arguments.model, STDIN_FILENO, stop_on_signals()); });

    auto& layers = *program.add_subcommand("layers", "Write a first or last snapshot with every layer's vectors");
    layers.add_option("RUN", arguments.model, "The run's folder in its workspace")
        ->required()
        ->check(CLI::ExistingDirectory);
    layers.add_option("STEP", arguments.step, "The step, which must be 0 or the run's last step")->required();
    layers.add_option("SPLIT", arguments.split, "The split's name")->required();
    layers.add_option("OUT", arguments.out, "The HDF5 file to write")->required();
    layers.callback(
        [&] { run::write_lower_layers(arguments.model, arguments.step, arguments.split, arguments.out, {}); });

    auto& answering =
        *program.add_subcommand("answer", "Compute the vectors and predictions of texts that are typed in the window");
    answering.add_option("WORKSPACE", arguments.model, "The runs' workspace")->required();
    answering.callback([&] { run::answer_texts(arguments.model); });

    auto& inspecting = *program.add_subcommand("inspect", "Check that a model loads, and print the GPUs as JSON");
    inspecting.add_option("FOLDER", arguments.model, "The model's folder");
    add_runtime_options(inspecting, arguments);
    inspecting.callback([&] {
        if (!arguments.model.empty()) {
            train::check_runtime(arguments.device, arguments.precision);
            train::check_checkpoint(arguments.model);
        }
        const bool wants_card = arguments.device != "cpu" && train::has_card();
        nlohmann::json found{{"cards", nlohmann::json::array()},
                             {"unused_card", wants_card ? train::why_no_gpu() : ""}};
        for (int index = 0; index < train::gpu_count(); ++index) {
            const auto& gpu = model::nvidia_driver().value().gpus.at(index);
            found["cards"].push_back({{"uuid", gpu.uuid}, {"memory_bytes", gpu.memory_bytes}, {"mode", gpu.mode}});
        }
        print(found.dump() + '\n');
    });
}

} // namespace
} // namespace eigenscope::app

int main(int argument_count, char** argument_texts) {
    using namespace eigenscope::app;
    eigenscope::model::keep_few_kernels();
    EngineArguments arguments;
    const int status = run_program(argument_count, argument_texts, [&](CLI::App& program) {
        program.description("Eigenscope's engine; the eigenscope command starts it.");
        program.require_subcommand(1);
        add_user_commands(program, arguments);
        add_queue_commands(program, arguments);
    });
#ifndef __SANITIZE_ADDRESS__
    // Every file is closed by now, and a normal exit would only spend time unregistering LibTorch's operators.
    std::fflush(nullptr);
    std::_Exit(status);
#endif
    return status;
}
