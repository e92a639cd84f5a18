#include "app/commands/commands.hpp"
#include "core/base/process.hpp"

#include <CLI/CLI.hpp>

namespace eigenscope::app {

void add_model_commands(CLI::App& program) {
    // The engine parses these commands' options and prints their help, so this program never links LibTorch.
    for (const auto& [name, description] :
         {std::pair("embed", "Write the [CLS] and [MEAN] embeddings of a data file's texts"),
          {"export-model", "Export a run's fine-tuned model as a folder that transformers can load"},
          {"predict", "Print a data file's rows with a model's predictions, as CSV"},
          {"doctor", "List library versions, and check that the CPU and GPUs compute correctly"}}) {
        auto* command = program.add_subcommand(name, description)->prefix_command();
        command->set_help_flag();
        command->callback([command] {
            auto arguments = command->remaining();
            arguments.insert(arguments.begin(), command->get_name());
            replace_process(engine_program(), "eigenscope", arguments);
        });
    }
}

} // namespace eigenscope::app
