#pragma once

namespace CLI {
class App;
}

namespace eigenscope::app {

/// In the engine, whose code makes snapshots and scores of the vectors.
void add_record_command(CLI::App& program);

} // namespace eigenscope::app
