#include "app/commands/commands.hpp"

namespace eigenscope::app {

void add_window_commands(CLI::App& /*program*/) {}

} // namespace eigenscope::app
