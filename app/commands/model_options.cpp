#include "app/commands/model_options.hpp"

#include "app/commands/read_options.hpp"

#include <CLI/CLI.hpp>

namespace eigenscope::app {

void add_runtime_options(CLI::App& command, ModelOptions& options) {
    command
        .add_option("--precision", options.precision,
                    "The floating-point precision; auto uses bf16 if the device supports it")
        ->check(CLI::IsMember({"auto", "fp32", "bf16"}))
        ->capture_default_str();
    command.add_option("--device", options.device, "The device to compute on; auto uses a GPU if there is one")
        ->check(CLI::IsMember({"auto", "cpu", "cuda"}))
        ->capture_default_str();
}

ModelCommands declare_model_commands(CLI::App& program, ModelOptions& options) {
    auto& embedding =
        *program.add_subcommand("embed", "Write the [CLS], [MEAN] and sentence embeddings of a data file's texts");
    embedding.add_option("FILE", options.file, "The data file whose texts to embed")->required();
    embedding
        .add_option("--model", options.model, "The model, as a Hugging Face id, a model's folder or a run's folder")
        ->required();
    embedding.add_option("--out", options.out, "The HDF5 file to write")->required();
    add_read_options(embedding, options.reading);
    embedding.add_option("--max-length", options.max_length,
                         "The maximum number of tokens per row, including special tokens (default: a "
                         "sentence-transformers checkpoint's own, or else 128)");
    embedding.add_flag("--mean-padding", options.mean_padding,
                       "Pad each row to --max-length, and include the padding in the [MEAN] average");
    add_runtime_options(embedding, options);

    auto& exporting = *program.add_subcommand(
        "export-model", "Export a run's fine-tuned model as a folder for transformers and sentence-transformers");
    exporting.add_option("RUN", options.model, "The run's folder in its workspace")
        ->required()
        ->check(CLI::ExistingDirectory);
    exporting.add_option("--out", options.out, "The folder to write to, which must be new or empty")->required();
    exporting
        .add_option("--mix", options.mix,
                    "The share of the fine-tuned weights to keep; the pre-trained weights make up the rest")
        ->check(CLI::Range(0.0, 1.0));

    auto& tracing = *program.add_subcommand(
        "trace", "Score a finished run and its retention on the path back to the pre-trained weights");
    tracing.add_option("RUN", options.model, "The run's folder in its workspace")
        ->required()
        ->check(CLI::ExistingDirectory);
    tracing.add_option("--points", options.points, "The number of evenly spaced mixes, including both ends")
        ->capture_default_str()
        ->check(CLI::Range(2, 101));

    auto& predicting =
        *program.add_subcommand("predict", "Print a data file's rows with a model's predictions, as CSV");
    predicting.add_option("FILE", options.file, "The data file whose rows to predict")->required();
    predicting
        .add_option("--model", options.model,
                    "The model, as a run's folder, or a fine-tuned model's folder or Hugging Face id")
        ->required();
    add_text_options(predicting, options.reading);
    add_format_options(predicting, options.reading);
    predicting.add_option("--max-length", options.max_length,
                          "The maximum number of tokens per row (default: the run's setting, or else the model's "
                          "limit)");
    predicting
        .add_option("--kind", options.kind,
                    "The kind of task that the model was fine-tuned on, if its files do not say")
        ->check(CLI::IsMember(analysis::trained_kind_names()));
    add_runtime_options(predicting, options);
    predicting.get_option("--precision")
        ->description("The floating-point precision (default: the run's setting, or else auto)")
        ->default_str("");

    auto& doctor =
        *program.add_subcommand("doctor", "List library versions, and check that the CPU and GPUs compute correctly");
    doctor.add_flag("--json", options.json, "Print JSON instead of text");
    return {&embedding, &exporting, &tracing, &predicting, &doctor};
}

} // namespace eigenscope::app
