#pragma once

#include "core/model/kernels/gpu/program.hpp"

namespace eigenscope::test {

/// The GPU's kernels, compiled for the CPU and run on its tensors, with a fibre for each thread of a block. It shows
/// their arithmetic and their indices, but no race.
const model::gpu::Program& emulated_gpu();

} // namespace eigenscope::test
