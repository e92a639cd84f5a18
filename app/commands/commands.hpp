#pragma once

#include <string>
#include <vector>

namespace CLI {
class App;
}

// Each function adds the subcommands listed above it. Their callbacks do the work and throw on failure.
namespace eigenscope::app {

/// run, demo, template, methods, splits
void add_study_commands(CLI::App& program);
void add_compare_command(CLI::App& program);
/// runs, pause, stop, fetch, resume
void add_run_commands(CLI::App& program);
/// mirror, and the hidden commands that a Slurm job or an SSH host runs
void add_cluster_commands(CLI::App& program);
/// Adds embed, export-model, predict and doctor, which hand the program's `arguments` over to the engine.
void add_model_commands(CLI::App& program, const std::vector<std::string>& arguments);
void add_record_command(CLI::App& program);
/// data, tokenize
void add_data_commands(CLI::App& program);
/// analyze, project
void add_analysis_commands(CLI::App& program);
/// directprobe
void add_direct_probe_command(CLI::App& program);
/// findings, values, quantities
void add_value_commands(CLI::App& program);
/// show, vectors
void add_show_commands(CLI::App& program);
/// report, and the window when no subcommand is given
void add_window_commands(CLI::App& program);
/// Adds the hidden `complete -- WORD...`, which prints a line for each completion of the last word, with a tab before
/// its description, and nothing if a file name is expected. The shells' scripts in packaging/completion call it.
void add_completion_command(CLI::App& program);
/// Adds the hidden `reference PAGE`, with which `packaging/dev docs` renews the manual's generated tables.
void add_reference_command(CLI::App& program);

} // namespace eigenscope::app
