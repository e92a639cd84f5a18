#pragma once

#include "core/record/messages.hpp"

namespace eigenscope::record {

/// Of the weights that the program starts from. For a checkpoint's own weights, it is the hash that a study of that
/// checkpoint has. Empty where the program names no folder that can be read.
std::string starting_weights_hash(const Start& start);

} // namespace eigenscope::record
