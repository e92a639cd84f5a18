#pragma once

#include "core/model/compute.hpp"

#include <string>
#include <vector>

// A stand-in for CUDA graphs, with their rules: a replay repeats operators, and none of the host's code between them.
namespace eigenscope::test {

/// A line for each operator, with its tensors' types, shapes and strides, and its other arguments.
using Trace = std::vector<std::string>;

/// Throws where the host would wait for a value. The replay throws if it would read memory that has been freed.
model::Replay record_graph(const std::function<void()>& work, Trace* trace = nullptr);

/// Makes the CPU take a GPU's path: filler, padded attention, LibTorch's optimiser, late reading, and recorded graphs.
model::Compute cpu_as_gpu(at::ScalarType precision = at::kFloat);

} // namespace eigenscope::test
