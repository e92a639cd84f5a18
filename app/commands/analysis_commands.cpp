#include "app/commands/commands.hpp"

namespace eigenscope::app {

void add_analysis_commands(CLI::App& /*program*/) {}

} // namespace eigenscope::app
