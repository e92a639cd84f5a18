#pragma once

#include "core/base/progress.hpp"

#include <functional>
#include <string>
#include <string_view>

namespace CLI {
class App;
}

namespace eigenscope::app {

/// Parses the arguments and runs the chosen command's callback. Returns the exit status: 2 for bad input, 1 for any
/// other exception, whose message goes to standard error.
int run_program(int argument_count, char** arguments, const std::function<void(CLI::App&)>& define_commands);

/// Writes to standard error: a bar on a terminal, and a line every few seconds elsewhere.
Progress terminal_progress();

/// Makes Ctrl-C, SIGTERM and SIGHUP fire this token instead of ending the program. A second Ctrl-C ends it.
std::stop_token stop_on_signals();

/// Writes a result to standard output, and throws if that fails.
void print(std::string_view text);

/// Returns `lead` followed by `text`, in lines of at most 100 characters that are indented to the end of `lead`.
std::string wrapped(const std::string& lead, std::string_view text);

} // namespace eigenscope::app
