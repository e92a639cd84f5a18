#pragma once

namespace CLI {
class App;
}

namespace eigenscope::app {

/// Part of the engine, which alone can ask LibTorch.
void add_doctor_command(CLI::App& program);

} // namespace eigenscope::app
