#include "app/commands/commands.hpp"
#include "app/terminal.hpp"
#include "widgets/window/application.hpp"

#include <CLI/CLI.hpp>

#include <memory>

namespace eigenscope::app {
namespace {

struct ReportOptions {
    std::string workspace;
    std::string out;
    std::string study;
    bool texts = false;
};

} // namespace

void add_window_commands(CLI::App& program) {
    const auto report = std::make_shared<ReportOptions>();
    CLI::App* command =
        program.add_subcommand("report", "Write a workspace's tables and figures to a folder, with an HTML "
                                         "report");
    command->add_option("WORKSPACE", report->workspace, "The workspace folder")->required();
    command->add_option("--out", report->out, "The folder to write to")->required();
    command->add_option("--study", report->study, "Report only on the study with this name (default: all studies)");
    command->add_flag("--texts", report->texts,
                      "Put the rows' texts into the page, so that its maps show and search them");
    command->callback([report] {
        widgets::write_report(store::Workspace::open(report->workspace), report->out, report->study,
                              terminal_progress(), report->texts);
    });

    const auto workspace = std::make_shared<std::string>();
    const CLI::Option* given = program.add_option("WORKSPACE", *workspace, "A workspace folder to open in the window");
    program.parse_complete_callback([&program, given] {
        if (given->count() > 0 && !program.get_subcommands().empty()) {
            throw InputError("unexpected '{}' beside a command; see `eigenscope --help`", given->results().front());
        }
    });
    program.final_callback([&program, workspace] {
        if (program.get_subcommands().empty()) {
            widgets::show_window({.workspace = *workspace});
        }
    });
}

} // namespace eigenscope::app
