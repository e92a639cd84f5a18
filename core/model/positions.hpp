#pragma once

#include "core/model/length_tables.hpp"
#include "core/model/pass.hpp"
#include "core/model/weights.hpp"
#include "core/spec/model_config.hpp"

#include <vector>

// How attention learns where tokens stand, in models that have no table of positions, or more than one.
namespace eigenscope::model {

/// Radians a token, for each pair of a head's dimensions; empty if nothing turns.
std::vector<float> rotary_frequencies(const spec::Rotary& rotary, int head_size);

/// From a table of buckets × heads, each head's term for every distance in the batch, as `AttentionInputs` takes them.
at::Tensor bias_by_distance(const Weight& table, const LengthTables& buckets, const Pass& pass);

} // namespace eigenscope::model
