#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace eigenscope::spec {

using Shape = std::vector<std::int64_t>;

/// Named float32 tensors, read one at a time so that a checkpoint is never in memory twice. With TensorSink, it lets
/// the engine use the workspace's files without knowing HDF5.
class TensorSource {
public:
    virtual ~TensorSource() = default;

    virtual std::vector<std::string> names() const = 0;
    virtual Shape shape(const std::string& name) const = 0;
    /// Fills `values`, which has the tensor's size, in row-major order.
    virtual void read(const std::string& name, std::span<float> values) const = 0;
};

class TensorSink {
public:
    virtual ~TensorSink() = default;

    virtual void write(const std::string& name, const Shape& shape, std::span<const float> values) = 0;
};

} // namespace eigenscope::spec
