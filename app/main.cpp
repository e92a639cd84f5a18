#include "app/commands/commands.hpp"
#include "app/terminal.hpp"

#include <CLI/CLI.hpp>

int main(int argument_count, char** arguments) {
    using namespace eigenscope::app;
    return run_program(argument_count, arguments, [&](CLI::App& program) {
        program.description("Fine-tunes text encoders and shows what that does to their representations.");
        program.require_subcommand(0, 1);
        add_study_commands(program);
        add_compare_command(program);
        add_run_commands(program);
        add_cluster_commands(program);
        add_data_commands(program);
        add_model_commands(program, {arguments + 1, arguments + argument_count});
        add_record_command(program);
        add_analysis_commands(program);
        add_direct_probe_command(program);
        add_value_commands(program);
        add_show_commands(program);
        add_window_commands(program);
        add_completion_command(program);
        add_reference_command(program);
    });
}
