#pragma once

#include "core/spec/parameter.hpp"

#include <vector>

namespace eigenscope::spec {

/// The keys of a study's [bias] table, which says how its bias-only model is trained. All but `rows` are [training]
/// keys too. The defaults are the decoupling paper's.
std::vector<Parameter> bias_parameters();

} // namespace eigenscope::spec
