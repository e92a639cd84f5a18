#pragma once

#include <string>

namespace eigenscope::study {

/// The data reader's advice names flags of the command line. This names the keys of a study file in their place.
std::string with_study_keys(std::string message);

} // namespace eigenscope::study
