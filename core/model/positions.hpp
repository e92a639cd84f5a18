#pragma once

#include "core/model/length_tables.hpp"
#include "core/model/pass.hpp"
#include "core/model/weights.hpp"
#include "core/spec/model_config.hpp"

#include <vector>

// Position information that enters attention itself: rotary positions and relative position biases.
namespace eigenscope::model {

/// The frequency of each pair of a head's dimensions, in radians per token. It is empty without rotary positions.
std::vector<float> rotary_frequencies(const spec::Rotary& rotary, int head_size);

/// Looks up, in a table of buckets × heads, each head's bias for every distance in the batch, as `AttentionInputs`
/// takes them.
at::Tensor bias_by_distance(const Weight& table, const LengthTables& buckets, const Pass& pass);

} // namespace eigenscope::model
