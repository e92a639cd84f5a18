#include "app/commands/commands.hpp"
#include "app/terminal.hpp"
#include "core/base/audience.hpp"
#include "core/record/protocol.hpp"

#include <CLI/CLI.hpp>

#include <csignal>

namespace eigenscope::app {

void add_record_command(CLI::App& program) {
    const auto workspace = std::make_shared<std::string>();
    auto& command =
        *program.add_subcommand("record", "Record a run that another program trains, from messages on standard input");
    command.add_option("WORKSPACE", *workspace, "The workspace folder, which is created if it does not exist")
        ->required();
    command.footer("docs/reference/python.md describes the messages.");
    command.callback([workspace] {
        // The run is still recorded if the sending program never reads the replies.
        std::signal(SIGPIPE, SIG_IGN);
        // The origin of piped texts is unknown, so outputs that hold them are kept private.
        add_source("/dev/stdin");
        record::record_messages(*workspace, stdin, [](std::string_view line) {
            std::fwrite(line.data(), 1, line.size(), stdout);
            std::fflush(stdout);
        });
    });
}

} // namespace eigenscope::app
