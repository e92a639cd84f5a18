#pragma once

#include "core/spec/tensors.hpp"

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace eigenscope::model {

/// `other` is for integers and the like, which a checkpoint may hold but no weight may be.
enum class ElementType { float64, float32, float16, bfloat16, other };

/// Returns the size in bytes, or 0 for `other`.
std::size_t element_size(ElementType type);

/// A tensor as it lies in a file. The readers need no LibTorch, and copy nothing.
struct StoredTensor {
    ElementType type = ElementType::other;
    spec::Shape shape;
    /// Strides are counted in elements.
    spec::Shape strides;
    /// The bytes from the first element to the last, little-endian and unaligned. They are empty for the type `other`.
    std::string_view bytes;
};

using StoredTensors = std::map<std::string, StoredTensor>;

spec::Shape row_major_strides(const spec::Shape& shape);

/// The tensor that starts `offset` elements into `storage`. Throws InputError unless it lies wholly inside.
StoredTensor view_storage(std::string_view storage, ElementType type, std::int64_t offset, spec::Shape shape,
                          spec::Shape strides);

} // namespace eigenscope::model
