#pragma once

namespace eigenscope::spec {

/// How many processes a GPU's administrator lets use it at once: any number, none or one. The values are CUDA's.
enum class ComputeMode : int { shared = 0, prohibited = 2, exclusive = 3 };

} // namespace eigenscope::spec
