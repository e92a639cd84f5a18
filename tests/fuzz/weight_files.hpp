#pragma once

#include "core/base/files.hpp"
#include "core/model/formats/stored_tensor.hpp"
#include "tests/support/fixtures.hpp"

#include <algorithm>
#include <functional>
#include <stdexcept>

namespace eigenscope::fuzz {

/// Reads one of the smallest weight files that reference/families.py writes with PyTorch.
inline std::string weight_file(const std::string& name) {
    return read_file(test::reference_folder("families") / "smallest" / name);
}

/// The loader assumes that every element of a tensor lies within its bytes, and that those bytes lie within the file.
inline void check_tensors(const model::StoredTensors& tensors, const std::string& file) {
    for (const auto& [name, tensor] : tensors) {
        if (tensor.type == model::ElementType::other || std::ranges::count(tensor.shape, 0) > 0) {
            continue;
        }
        long double elements = 1;
        for (std::size_t axis = 0; axis < tensor.shape.size(); ++axis) {
            elements += (static_cast<long double>(tensor.shape[axis]) - 1) * tensor.strides.at(axis);
        }
        const std::less_equal<> precedes;
        if (elements * model::element_size(tensor.type) != tensor.bytes.size() ||
            !precedes(file.data(), tensor.bytes.data()) ||
            !precedes(tensor.bytes.data() + tensor.bytes.size(), file.data() + file.size())) {
            throw std::logic_error("a tensor lies outside its bytes");
        }
    }
}

} // namespace eigenscope::fuzz
