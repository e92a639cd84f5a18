#pragma once

#include "core/spec/parameter.hpp"

#include <vector>

namespace eigenscope::spec {

/// The single-valued keys of a study's [storage] table. None changes what a run learns.
std::vector<Parameter> storage_parameters();

/// The steps after 0 at which a snapshot is taken, evenly spaced and ending with the last. `storage` is resolved.
std::vector<int> snapshot_schedule(const Values& storage, int epochs, int total_steps);

} // namespace eigenscope::spec
