#pragma once

#include "core/store/run_record.hpp"

namespace eigenscope::results {

/// A label's position in the palette. It depends on the name, so it is the same on every split of the run. Returns
/// `otherwise` for a name that no split has.
int label_colour(const store::RunRecord& run, const std::string& label, int otherwise);

} // namespace eigenscope::results
