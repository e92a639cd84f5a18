#include "core/model/compute.hpp"

#include "core/base/error.hpp"
#include "core/base/strings.hpp"
#include "core/model/hardware.hpp"
#include "core/model/kernels/attend_packed.hpp"

#include <ATen/Context.h>
#include <ATen/ops/tensor.h>

#include <algorithm>

namespace eigenscope::model {
namespace {

void check_choice(std::string_view kind, const std::string& name, const std::vector<std::string>& known) {
    if (std::ranges::find(known, name) == known.end()) {
        throw InputError("{}", unknown_name_message(kind, name, known));
    }
}

} // namespace

std::string Compute::device_text() const {
    return device.is_cuda() ? "cuda" : "cpu";
}

std::string Compute::precision_text() const {
    return precision == at::kBFloat16 ? "bf16" : "fp32";
}

at::Tensor Compute::upload(const at::Tensor& tensor) const {
    return device.is_cpu() ? tensor : tensor.pin_memory().to(device, /*non_blocking=*/true);
}

at::Tensor Compute::indices(std::span<const std::int64_t> values) const {
    return upload(at::tensor(at::IntArrayRef(values.data(), values.size()), at::kLong));
}

Compute choose_compute(const std::string& device, const std::string& precision, int gpu) {
    check_choice("device", device, {"auto", "cpu", "cuda"});
    check_choice("precision", precision, {"auto", "fp32", "bf16"});
    if (device == "cuda" && !at::hasCUDA()) {
        throw InputError("device = \"cuda\", but LibTorch finds no GPU. Use \"auto\" or \"cpu\"; `eigenscope doctor` "
                         "says why");
    }
    keep_freed_memory();

    Compute compute;
    if (device != "cpu" && at::hasCUDA()) {
        compute = {.device = at::Device(at::kCUDA, gpu), .padded_attention = true, .chunk_tokens = 16384};
        // Hopper would take cuDNN's attention, which makes a plan for each new shape, and batches here rarely repeat
        // one.
        at::globalContext().setSDPUseCuDNN(false);
    } else {
        compute.onednn_products = onednn_outruns_mkl();
        compute.fused = cpu::widest_instructions();
    }
    if (precision == "bf16" || (precision == "auto" && has_bfloat16(compute.device))) {
        compute.precision = at::kBFloat16;
        compute.widened_products = !has_bfloat16(compute.device);
        compute.flash_attention = compute.device.is_cuda() && has_flash_attention(compute.device);
    }
    return compute;
}

} // namespace eigenscope::model
