#pragma once

#include "core/model/formats/stored_tensor.hpp"

#include <string_view>

namespace eigenscope::model {

/// Reads a state dict that torch.save wrote, in its ZIP or its older form, and executes nothing. Entries that are not
/// tensors get the type `other`. The tensors point into `file`. Throws InputError, with the reason alone, if it is
/// damaged.
StoredTensors parse_torch_file(std::string_view file);

} // namespace eigenscope::model
