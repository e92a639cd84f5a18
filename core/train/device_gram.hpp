#pragma once

#include "core/base/gram.hpp"

#include <string>

namespace eigenscope::train {

/// Returns a function that computes Gram matrices in float64 on "cpu" or "cuda". Any thread may call that function
/// while a run trains.
FormGram gram_on(const std::string& device);

} // namespace eigenscope::train
