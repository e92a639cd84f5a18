#pragma once

#include <functional>
#include <string>
#include <vector>

namespace CLI {
class App;
}

namespace eigenscope::app {

/// Becomes the program that parses a command's options in this one's place, with these arguments.
using HandOver = std::function<void(const std::vector<std::string>& arguments)>;

/// The hidden command `complete -- WORD...`, which the shells' scripts in packaging/completion call. It prints what
/// could stand for the last word, one "candidate<TAB>description" a line, and nothing where a file's name is wanted.
void add_completion_command(CLI::App& program, const HandOver& hand_over = {});

} // namespace eigenscope::app
