#pragma once

#include "core/model/model.hpp"

#include <cstdint>

namespace eigenscope::train {

/// Gives a new head the scale of `torch.nn.Linear`: its new matrices are drawn as that class draws them, and a
/// pre-trained pooler that is smaller is scaled up. Under a small head, the encoder must move far to change a logit.
void start_head_as_linear(const model::Model& model, std::uint64_t seed);

} // namespace eigenscope::train
