#include "core/train/device_gram.hpp"

#include "core/model/graphs.hpp"
#include "core/model/hardware.hpp"

#include <ATen/ops/from_blob.h>
#include <c10/core/StreamGuard.h>
#include <c10/core/impl/VirtualGuardImpl.h>

namespace eigenscope::train {

FormGram gram_on(const std::string& device_name) {
    const auto device = device_name == "cuda" ? at::Device(at::kCUDA, model::emptiest_gpu()) : at::Device(at::kCPU);
    // A separate stream does not wait for training updates. All runs share it, since each stream holds on to memory.
    std::optional<c10::Stream> stream;
    if (device.is_cuda()) {
        static const auto own = c10::impl::VirtualGuardImpl(at::kCUDA).getStreamFromGlobalPool(device);
        stream = own;
    }
    return [device, stream](std::span<const double> values, std::size_t rows, std::span<double> gram) {
        const std::scoped_lock lock(model::capture_mutex());
        const c10::OptionalStreamGuard on_stream(stream);
        const auto count = static_cast<std::int64_t>(rows);
        // Tensors cannot be constant, but nothing writes to this one.
        const auto vectors =
            at::from_blob(const_cast<double*>(values.data()), {count, std::ssize(values) / count}, at::kDouble)
                .to(device);
        at::from_blob(gram.data(), {count, count}, at::kDouble).copy_(vectors.mm(vectors.t()));
    };
}

} // namespace eigenscope::train
