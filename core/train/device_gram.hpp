#pragma once

#include "core/base/gram.hpp"

#include <string>

namespace eigenscope::train {

/// In float64, on "cpu" or "cuda". Any thread may call it while a run trains.
FormGram gram_on(const std::string& device);

} // namespace eigenscope::train
