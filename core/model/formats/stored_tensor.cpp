#include "core/model/formats/stored_tensor.hpp"

#include "core/base/error.hpp"

#include <algorithm>

namespace eigenscope::model {
namespace {

/// left · right + addend.
std::int64_t checked_multiply_add(std::int64_t left, std::int64_t right, std::int64_t addend = 0) {
    std::int64_t result = 0;
    if (left < 0 || right < 0 || __builtin_mul_overflow(left, right, &result) ||
        __builtin_add_overflow(result, addend, &result)) {
        throw InputError("a tensor has an impossible size");
    }
    return result;
}

} // namespace

std::size_t element_size(ElementType type) {
    switch (type) {
    case ElementType::float64:
        return 8;
    case ElementType::float32:
        return 4;
    case ElementType::float16:
    case ElementType::bfloat16:
        return 2;
    case ElementType::other:
        break;
    }
    return 0;
}

spec::Shape row_major_strides(const spec::Shape& shape) {
    spec::Shape strides(shape.size(), 1);
    for (auto axis = std::ssize(shape) - 1; axis > 0; --axis) {
        strides[axis - 1] = checked_multiply_add(strides[axis], shape[axis]);
    }
    return strides;
}

StoredTensor view_storage(std::string_view storage, ElementType type, std::int64_t offset, spec::Shape shape,
                          spec::Shape strides) {
    if (shape.size() != strides.size()) {
        throw InputError("a tensor has {} sizes but {} strides", shape.size(), strides.size());
    }
    StoredTensor tensor{.type = type, .shape = std::move(shape), .strides = std::move(strides)};
    if (type == ElementType::other || std::ranges::count(tensor.shape, 0) > 0) {
        return tensor;
    }
    std::int64_t elements = 1;
    for (std::size_t axis = 0; axis < tensor.shape.size(); ++axis) {
        const auto last_index = std::max<std::int64_t>(tensor.shape[axis], 0) - 1;
        elements = checked_multiply_add(last_index, tensor.strides[axis], elements);
    }
    const auto size = static_cast<std::int64_t>(element_size(type));
    const auto start = checked_multiply_add(offset, size);
    if (checked_multiply_add(elements, size, start) > std::ssize(storage)) {
        throw InputError("a tensor reaches past the end of its data");
    }
    tensor.bytes = storage.substr(start, elements * size);
    return tensor;
}

} // namespace eigenscope::model
