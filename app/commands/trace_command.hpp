#pragma once

#include <string>

namespace eigenscope::app {

/// Traces the run's path back to the pre-trained weights, and prints a row for each mix.
void run_trace(const std::string& run_folder, int points);

} // namespace eigenscope::app
