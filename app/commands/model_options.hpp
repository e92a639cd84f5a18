#pragma once

#include "core/data/reader.hpp"

namespace CLI {
class App;
}

// The commands that need LibTorch. Both programs declare them from here: `eigenscope` for its help, completion and
// checks, and the engine to carry them out.
namespace eigenscope::app {

struct ModelOptions {
    std::string file;
    data::ReadOptions reading;
    std::string model;
    std::string out;
    std::string kind;
    std::optional<int> max_length;
    std::optional<double> mix;
    int points = 6;
    bool mean_padding = false;
    std::string precision = "auto";
    std::string device = "auto";
    bool json = false;
};

struct ModelCommands {
    CLI::App* embed;
    CLI::App* export_model;
    CLI::App* trace;
    CLI::App* predict;
    CLI::App* doctor;
};

/// Adds the commands without callbacks. `options` must outlive the parsing.
ModelCommands declare_model_commands(CLI::App& program, ModelOptions& options);

/// Adds --precision and --device.
void add_runtime_options(CLI::App& command, ModelOptions& options);

} // namespace eigenscope::app
