#pragma once

#include "core/record/messages.hpp"

namespace eigenscope::record {

/// Hashes the weights that the program starts from. An unchanged checkpoint gets the same hash as in a study of that
/// checkpoint. Returns an empty string if the program names no readable folder.
std::string starting_weights_hash(const Start& start);

} // namespace eigenscope::record
