#pragma once

#include <functional>
#include <string>
#include <vector>

namespace CLI {
class App;
}

namespace eigenscope::app {

/// Replaces this process with the program that parses a command's options, and passes it these arguments.
using HandOver = std::function<void(const std::vector<std::string>& arguments)>;

/// Adds the hidden command `complete -- WORD...`, which the shell scripts in packaging/completion call. It prints the
/// completions of the last word, one "candidate<TAB>description" per line, and nothing if a file name is expected.
void add_completion_command(CLI::App& program, const HandOver& hand_over = {});

} // namespace eigenscope::app
