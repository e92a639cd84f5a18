#include "app/commands/commands.hpp"
#include "app/commands/model_options.hpp"
#include "core/base/process.hpp"

#include <CLI/CLI.hpp>

namespace eigenscope::app {

void add_model_commands(CLI::App& program, const std::vector<std::string>& arguments) {
    const auto options = std::make_shared<ModelOptions>();
    const auto commands = declare_model_commands(program, *options);
    // The engine parses the same arguments again and does the work, so this program never links LibTorch.
    for (auto* command : {commands.embed, commands.export_model, commands.trace, commands.predict, commands.doctor}) {
        command->callback([options, arguments] { replace_process(engine_program(), "eigenscope", arguments); });
    }
}

} // namespace eigenscope::app
