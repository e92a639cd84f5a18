#pragma once

#include "core/model/model.hpp"

#include <map>
#include <string>

// Linear interpolation between the pre-trained weights and the tuned ones.
namespace eigenscope::train {

using NamedValues = std::map<std::string, at::Tensor>;

/// Copies, on the host, of the weights that came from the checkpoint.
NamedValues pretrained_values(const model::Model& model);

/// See `LoadedModel::weight_changes`.
std::vector<double> relative_changes(const model::Model& model, const model::Model& pretrained);

/// Multiplies each weight's change from `pretrained`, and LoRA's updates, by `factor`. A new head stays as it is.
void scale_changes(const model::Model& model, const NamedValues& pretrained, double factor);

} // namespace eigenscope::train
