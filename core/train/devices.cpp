#include "core/train/devices.hpp"

#include "core/base/random.hpp"
#include "core/base/strings.hpp"
#include "core/model/hardware.hpp"
#include "core/model/model.hpp"
#include "core/model/nvidia_driver.hpp"
#include "core/train/loaded_model.hpp"

#include <ATen/Context.h>
#include <ATen/DeviceAccelerator.h>
#include <ATen/Parallel.h>
#include <ATen/core/grad_mode.h>
#include <ATen/ops/cat.h>
#include <fmt/format.h>
#include <torch/version.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstdlib>

namespace eigenscope::train {
namespace {

std::atomic<bool>& sharing() {
    static std::atomic<bool> shared = false;
    return shared;
}

/// The version in the driver's form, 1000 · major + 10 · minor. It is 0 for LibTorch's CPU build.
long libtorch_cuda_version() {
    const auto& hooks = at::detail::getCUDAHooks();
    return hooks.hasCUDART() ? hooks.versionCUDART() : 0;
}

std::string cuda_version_text(long version) {
    return fmt::format("CUDA {}.{}", version / 1000, version % 1000 / 10);
}

std::optional<c10::DeviceIndex> card_in_use() {
    if (gpu_count() == 0 || !at::getDeviceAllocator(at::kCUDA)->initialized()) {
        return std::nullopt;
    }
    return model::emptiest_gpu();
}

bool libtorch_says(const std::exception& error, std::initializer_list<std::string_view> signs) {
    const auto* own = dynamic_cast<const c10::Error*>(&error);
    const std::string_view text = own != nullptr ? own->what_without_backtrace() : "";
    return std::ranges::any_of(signs, [&](std::string_view sign) { return text.find(sign) != std::string_view::npos; });
}

struct TrialPass {
    at::Tensor logits;
    at::Tensor gradient;
};

TrialPass trial_pass(const model::Compute& compute) {
    const spec::ModelConfig config{.hidden_size = 128,
                                   .layers = 2,
                                   .vocabulary_size = 100,
                                   .max_tokens = 64,
                                   .heads = 2,
                                   .feed_forward_size = 256,
                                   .embedding_size = 128};
    model::Model model(config, /*classes=*/3, compute);
    for (auto& weight : model.weights()) {
        // The weights are larger than usual, or attention would be uniform and its faults would not show.
        weight.value = model::fresh_value(weight, 0.08, /*seed=*/1).to(compute.device).set_requires_grad(true);
    }
    Random random(1);
    std::vector<spec::Tokens> rows;
    for (const std::size_t length : {5, 64, 17, 40}) {
        auto& row = rows.emplace_back(std::vector<std::int32_t>(length), std::vector<std::uint8_t>(length));
        std::ranges::generate(row.ids, [&] { return random.below(config.vocabulary_size); });
    }
    const at::AutoGradMode with_gradients(true);
    const auto logits = model.forward(rows, {}).logits;
    logits.square().sum().backward();
    std::vector<at::Tensor> gradients;
    for (const auto& weight : model.weights()) {
        gradients.push_back(weight.value.grad().flatten());
    }
    return {logits.detach().cpu(), at::cat(gradients).cpu()};
}

DeviceCheck check_device(const std::string& kind, int gpu, const std::string& precision, const TrialPass& expected) {
    DeviceCheck check{.precision = precision, .error = NAN, .tolerance = precision == "bf16" ? 0.05 : 1e-4};
    const auto error_of = [](const at::Tensor& actual, const at::Tensor& wanted) {
        return actual.sub(wanted).norm().div(wanted.norm());
    };
    try {
        const auto actual = trial_pass(model::choose_compute(kind, precision, gpu));
        check.error = error_of(actual.logits, expected.logits)
                          .maximum(error_of(actual.gradient, expected.gradient))
                          .item<double>();
    } catch (const c10::Error& error) {
        check.failure = error.what_without_backtrace();
    }
    return check;
}

std::string_view source_of_products(const model::Compute& compute) {
    return compute.precision == at::kBFloat16 || compute.tiled_products ? "oneDNN" : "MKL";
}

std::string details_of(const model::Compute& compute) {
    if (compute.device.is_cpu()) {
        return fmt::format("{}, {} kernels, products by {}", counted(at::get_num_threads(), "thread"),
                           model::cpu::name_of(*compute.fused), source_of_products(compute));
    }
    const auto& gpu = model::nvidia_driver()->gpus.at(compute.device.index());
    return fmt::format("{}, compute capability {}.{}, {} attention, {} kernels, {} CUDA graphs",
                       bytes_text(gpu.memory_bytes), gpu.major, gpu.minor,
                       compute.flash_attention ? "packed" : "padded",
                       compute.gpu_kernels != nullptr ? "fused" : "LibTorch's",
                       compute.new_capture && compute.new_capture() ? "with" : "without");
}

} // namespace

std::vector<DeviceReport> check_devices() {
    const auto expected = trial_pass({});
    std::vector<DeviceReport> reports;
    for (int gpu = -1; gpu < gpu_count(); ++gpu) {
        const std::string kind = gpu < 0 ? "cpu" : "cuda";
        auto& report =
            reports.emplace_back(kind, model::device_name(gpu < 0 ? at::Device(at::kCPU) : at::Device(at::kCUDA, gpu)));
        try {
            const auto compute = model::choose_compute(kind, "auto", gpu);
            report.details = details_of(compute);
            report.precision = compute.precision_text();
        } catch (const c10::Error&) {
            // The check below reports the cause, and the other cards are still checked.
            report.details = "cannot be opened";
            report.precision = "fp32";
        }
        report.checks.push_back(check_device(kind, gpu, "fp32", expected));
        if (report.precision == "bf16") {
            report.checks.push_back(check_device(kind, gpu, "bf16", expected));
        }
    }
    return reports;
}

std::string why_no_gpu() {
    if (gpu_count() > 0) {
        return {};
    }
    const auto& driver = model::nvidia_driver();
    if (!driver) {
        return "No NVIDIA driver is installed: libcuda.so.1 was not found. On a cluster, try a node that has a GPU.";
    }
    if (driver->gpus.empty()) {
        const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
        if (!driver->error.empty() && driver->error != "CUDA_ERROR_NO_DEVICE") {
            return fmt::format("The NVIDIA driver does not start ({}). See whether nvidia-smi works; after an update "
                               "of the driver, restart the machine.",
                               driver->error);
        }
        return visible != nullptr ? fmt::format("CUDA_VISIBLE_DEVICES is \"{}\", which names no GPU here.", visible)
                                  : "The NVIDIA driver finds no GPU.";
    }
    const auto& name = driver->gpus.front().name;
    const auto needed = libtorch_cuda_version();
    if (needed == 0) {
        return fmt::format("The driver finds {}, but this LibTorch is the CPU build. Run `packaging/dev --cuda build`, "
                           "or in a conda environment install \"libtorch=*=cuda*\".",
                           name);
    }
    if (driver->cuda_version / 1000 < needed / 1000) {
        return fmt::format(
            "The driver of {} runs at most {}, but this LibTorch needs {}. {}", name,
            cuda_version_text(driver->cuda_version), cuda_version_text(needed),
            driver->cuda_version >= 12'000
                ? "Run `packaging/dev --cuda build`, or in a conda environment install \"libtorch=*=cuda129*\"."
                : "Update the driver to 525 or later.");
    }
    return fmt::format("The driver finds {}, but LibTorch's {} cannot open it.", name, cuda_version_text(needed));
}

bool has_card() {
    const auto& driver = model::nvidia_driver();
    return driver && (!driver->gpus.empty() || (!driver->error.empty() && driver->error != "CUDA_ERROR_NO_DEVICE"));
}

void choose_algorithms(const spec::Values& training) {
    const bool stated = training.contains("deterministic") && spec::flag_of(training, "deterministic");
    model::make_deterministic(stated && gpu_count() > 0 && spec::choice_of(training, "device") != "cpu");
}

void open_device(const spec::Values& training) {
    model::choose_compute(spec::choice_of(training, "device"), spec::choice_of(training, "precision"));
}

void check_runtime(const std::string& device, const std::string& precision) {
    model::check_compute(device, precision);
}

void share_device(bool shared) {
    sharing() = shared;
}

bool device_is_shared() {
    return sharing();
}

bool is_out_of_memory(const std::exception& error) {
    // The CPU's allocator, cuBLAS and the CUDA run time have no exception type for running out of memory.
    return dynamic_cast<const c10::OutOfMemoryError*>(&error) != nullptr ||
           dynamic_cast<const std::bad_alloc*>(&error) != nullptr ||
           libtorch_says(error, {"can't allocate memory", "ALLOC_FAILED", "out of memory"});
}

spec::Refusal refusal_in(const std::exception& error) {
    // On a full card, cuBLAS often only fails to start.
    if (is_out_of_memory(error) || dynamic_cast<const TooLittleMemory*>(&error) != nullptr ||
        libtorch_says(error, {"CUBLAS_STATUS_NOT_INITIALIZED"})) {
        return spec::Refusal::no_memory;
    }
    return libtorch_says(error, {"busy or unavailable"}) ? spec::Refusal::busy : spec::Refusal::none;
}

void release_device_memory() {
    if (const auto card = card_in_use()) {
        at::accelerator::emptyCache();
        at::accelerator::resetPeakStats(*card);
    }
}

std::uint64_t peak_device_memory() {
    const auto card = card_in_use();
    return card ? at::accelerator::getDeviceStats(*card).reserved_bytes.front().peak : 0;
}

std::uint64_t host_memory() {
    return model::memory_of(at::kCPU);
}

std::string libtorch_version() {
    const auto cuda = libtorch_cuda_version();
    return fmt::format("{} ({})", TORCH_VERSION, cuda > 0 ? cuda_version_text(cuda) : "CPU build");
}

} // namespace eigenscope::train
