#pragma once

#include "core/spec/tensors.hpp"

#include <algorithm>
#include <map>

namespace eigenscope::run {

/// A checkpoint that is only in memory.
class HeldTensors : public spec::TensorSink, public spec::TensorSource {
public:
    void write(const std::string& name, const spec::Shape& shape, std::span<const float> values) override {
        tensors_[name] = {shape, {values.begin(), values.end()}};
    }

    std::vector<std::string> names() const override {
        std::vector<std::string> all;
        std::ranges::transform(tensors_, std::back_inserter(all), [](const auto& tensor) { return tensor.first; });
        return all;
    }

    spec::Shape shape(const std::string& name) const override { return tensors_.at(name).shape; }

    void read(const std::string& name, std::span<float> values) const override {
        std::ranges::copy(tensors_.at(name).values, values.begin());
    }

    void copy_to(spec::TensorSink& other) const {
        for (const auto& [name, tensor] : tensors_) {
            other.write(name, tensor.shape, tensor.values);
        }
    }

private:
    struct Tensor {
        spec::Shape shape;
        std::vector<float> values;
    };

    std::map<std::string, Tensor> tensors_;
};

} // namespace eigenscope::run
