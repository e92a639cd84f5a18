#pragma once

#include "core/store/run_record.hpp"

namespace eigenscope::results {

/// A label's position in the palette, by name, so that it is the same on every split of the run. `otherwise` is for a
/// name that no split has.
int label_colour(const store::RunRecord& run, const std::string& label, int otherwise);

} // namespace eigenscope::results
