#pragma once

#include "core/base/random.hpp"

#include <string>
#include <vector>

namespace eigenscope::fuzz {

/// One of the corpus's inputs after a few random edits.
std::string mutant_of(const std::vector<std::string>& corpus, Random& random);

} // namespace eigenscope::fuzz
