#pragma once

namespace CLI {
class App;
}

namespace eigenscope::app {

/// The command belongs to the engine, which has the code that turns vectors into snapshots and scores.
void add_record_command(CLI::App& program);

} // namespace eigenscope::app
