#pragma once

#include "core/model/formats/stored_tensor.hpp"

#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <string_view>

namespace eigenscope::model {

/// The tensors point into `file`. Throws InputError, with the reason alone, if it is damaged.
StoredTensors parse_safetensors(std::string_view file);

struct FloatTensor {
    spec::Shape shape;
    std::span<const float> values;
};

void write_safetensors(const std::filesystem::path& path, const std::map<std::string, FloatTensor>& tensors);

} // namespace eigenscope::model
