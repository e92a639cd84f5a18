#pragma once

#include <string>
#include <vector>

// What each <name>_fuzz.cpp defines for the driver.
namespace eigenscope::fuzz {

/// Small valid inputs to start from. Their pieces also serve as the dictionary.
std::vector<std::string> seeds();

/// Parses one input. It may throw InputError; any other exception, a crash or a hang is a finding.
void consume(const std::string& bytes);

} // namespace eigenscope::fuzz
