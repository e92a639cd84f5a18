#pragma once

#include "core/model/weights.hpp"
#include "core/spec/tensors.hpp"

#include <ATen/core/Tensor.h>

#include <string>

namespace eigenscope::train {

/// A weight's name in a run's checkpoint: "resume/<name>" if only training needs it, else "weights/<name>".
std::string saved_name(const model::Weight& weight);

using NamedTensors = std::vector<std::pair<std::string, at::Tensor>>;

/// The tensors must all be on one device. They are copied in groups with one synchronisation each, since on a shared
/// card every synchronisation waits for the other processes' turns.
void save_tensors(spec::TensorSink& checkpoint, const NamedTensors& tensors);
void save_tensor(spec::TensorSink& checkpoint, const std::string& name, const at::Tensor& tensor);

/// Returns a tensor on the CPU. Throws InputError if the tensor is missing or has another shape.
at::Tensor load_tensor(const spec::TensorSource& checkpoint, const std::string& name, at::IntArrayRef shape);

} // namespace eigenscope::train
