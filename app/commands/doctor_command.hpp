#pragma once

namespace eigenscope::app {

/// The command belongs to the engine, because only the engine links LibTorch.
void run_doctor(bool as_json);

} // namespace eigenscope::app
