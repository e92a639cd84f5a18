#include "core/train/saved_tensors.hpp"

#include "core/base/error.hpp"
#include "core/model/hardware.hpp"

#include <ATen/DeviceAccelerator.h>
#include <ATen/ops/empty.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace eigenscope::train {

std::string saved_name(const model::Weight& weight) {
    return (weight.role == model::Role::auxiliary ? "resume/" : "weights/") + weight.name;
}

void save_tensor(spec::TensorSink& checkpoint, const std::string& name, const at::Tensor& tensor) {
    const auto host = tensor.detach().cpu().contiguous();
    checkpoint.write(name, host.sizes().vec(), {host.const_data_ptr<float>(), static_cast<std::size_t>(host.numel())});
}

void save_tensors(spec::TensorSink& checkpoint, const NamedTensors& tensors) {
    // Groups are limited in size, since the copies use pinned memory, which the allocator does not give back.
    constexpr std::size_t group_bytes = 64 << 20;
    for (auto next = tensors.begin(); next != tensors.end();) {
        const auto device = next->second.device();
        NamedTensors group;
        for (std::size_t bytes = 0; next != tensors.end() && bytes < group_bytes; ++next) {
            const auto& [name, tensor] = *next;
            bytes += tensor.nbytes();
            group.emplace_back(
                name, tensor.detach().to(at::Device(at::kCPU), /*non_blocking=*/tensor.nbytes() < group_bytes));
        }
        if (!device.is_cpu()) {
            at::accelerator::getCurrentStream(device.index()).synchronize();
        }
        for (const auto& [name, tensor] : group) {
            save_tensor(checkpoint, name, tensor);
        }
    }
}

at::Tensor load_tensor(const spec::TensorSource& checkpoint, const std::string& name, at::IntArrayRef shape) {
    spec::Shape stored;
    try {
        stored = checkpoint.shape(name);
    } catch (const std::exception&) {
        // Listing the names is slow, so it is done only to explain a failure.
        if (std::ranges::count(checkpoint.names(), name) == 0) {
            throw InputError("the run's checkpoint lacks the tensor {}; it belongs to another model or method", name);
        }
        throw;
    }
    if (stored != shape.vec()) {
        throw InputError("the run's checkpoint has {} in the shape {} where {} is needed; it belongs to another model, "
                         "task or method",
                         name, stored, shape.vec());
    }
    auto tensor = at::empty(shape);
    model::ask_for_huge_pages(tensor.data_ptr(), tensor.nbytes());
    checkpoint.read(name, {tensor.mutable_data_ptr<float>(), static_cast<std::size_t>(tensor.numel())});
    return tensor;
}

} // namespace eigenscope::train
