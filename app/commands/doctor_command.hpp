#pragma once

namespace CLI {
class App;
}

namespace eigenscope::app {

/// The command belongs to the engine, because only the engine links LibTorch.
void add_doctor_command(CLI::App& program);

} // namespace eigenscope::app
