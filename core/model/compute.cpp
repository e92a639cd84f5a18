#include "core/model/compute.hpp"

#include "core/base/error.hpp"
#include "core/base/strings.hpp"
#include "core/model/hardware.hpp"
#include "core/model/kernels/attend_packed.hpp"
#include "core/model/kernels/gpu/program.hpp"

#include <ATen/Context.h>
#include <ATen/ops/tensor.h>
#include <c10/core/impl/VirtualGuardImpl.h>

#include <algorithm>
#include <cstdlib>

namespace eigenscope::model {
namespace {

void check_choice(std::string_view kind, const std::string& name, const std::vector<std::string>& known) {
    if (std::ranges::find(known, name) == known.end()) {
        throw InputError("{}", unknown_name_message(kind, name, known));
    }
}

/// The environment variable lets a CPU read losses late, as a GPU does, and lets a GPU read them at once.
int updates_ahead_or(int usual) {
    const char* text = std::getenv("EIGENSCOPE_UPDATES_AHEAD");
    const auto count = text != nullptr ? parse_integer(text) : usual;
    if (constexpr int most = 16; !count || *count < 0 || *count > most) {
        throw InputError("EIGENSCOPE_UPDATES_AHEAD is '{}', but must be a whole number from 0 to {}", text, most);
    }
    return static_cast<int>(*count);
}

} // namespace

std::string Compute::device_text() const {
    return device.is_cuda() ? "cuda" : "cpu";
}

std::string Compute::precision_text() const {
    return precision == at::kBFloat16 ? "bf16" : "fp32";
}

at::Tensor Compute::upload(const at::Tensor& tensor) const {
    const auto source = device.is_cpu() ? tensor : tensor.pin_memory();
    return buffers != nullptr ? buffers->fill(source) : source.to(device, /*non_blocking=*/true);
}

at::Tensor Compute::indices(std::span<const std::int64_t> values) const {
    return upload(at::tensor(at::IntArrayRef(values.data(), values.size()), at::kLong));
}

void check_compute(const std::string& device, const std::string& precision) {
    check_choice("device", device, {"auto", "cpu", "cuda"});
    check_choice("precision", precision, {"auto", "fp32", "bf16"});
    if (device == "cuda" && !at::hasCUDA()) {
        throw InputError("device = \"cuda\", but LibTorch finds no GPU. Use \"auto\" or \"cpu\"; `eigenscope doctor` "
                         "says why");
    }
}

Compute choose_compute(const std::string& device, const std::string& precision, std::optional<int> card) {
    check_compute(device, precision);
    keep_freed_memory();

    Compute compute;
    if (device != "cpu" && at::hasCUDA()) {
        compute = {.device = at::Device(at::kCUDA, card ? *card : emptiest_gpu()),
                   .padded_attention = true,
                   .chunk_tokens = 16384,
                   .stream_dropout = true,
                   .stream_noise = true};
        c10::impl::VirtualGuardImpl(at::kCUDA).setDevice(compute.device);
        if (std::getenv("EIGENSCOPE_NO_GPU_KERNELS") == nullptr) {
            compute.gpu_kernels = gpu::program_for(compute.device);
        }
        if (std::getenv("EIGENSCOPE_NO_GRAPHS") == nullptr) {
            compute.new_capture = [own = compute.device] { return cuda_capture(own); };
        }
        // Hopper would take cuDNN's attention, which makes a plan for each new shape, and batches here rarely repeat
        // one.
        at::globalContext().setSDPUseCuDNN(false);
        // By default cuDNN rounds a float32 convolution's factors to 11 bits.
        at::globalContext().setAllowTF32CuDNN(false);
    } else {
        compute.tiled_products = prefers_tiled_products();
        compute.fused = cpu::widest_instructions();
    }
    compute.updates_ahead = updates_ahead_or(compute.device.is_cuda() ? 2 : 0);
    if (precision == "bf16" || (precision == "auto" && has_bfloat16(compute.device))) {
        compute.precision = at::kBFloat16;
        compute.widened_products = !has_bfloat16(compute.device);
        compute.flash_attention = compute.device.is_cuda() && has_flash_attention(compute.device);
    }
    return compute;
}

} // namespace eigenscope::model
