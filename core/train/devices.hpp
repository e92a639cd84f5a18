#pragma once

#include "core/spec/parameter.hpp"
#include "core/spec/worker_messages.hpp"

#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

namespace eigenscope::train {

/// Compares one forward and backward pass of a small random encoder with LibTorch's plain float32 operators on the CPU.
struct DeviceCheck {
    std::string precision;
    /// The larger of the relative errors of the logits and of the gradient. NaN if the pass failed.
    double error = 0;
    double tolerance = 0;
    /// Why the pass failed, if it did.
    std::string failure;

    bool passed() const { return error <= tolerance; }
};

struct DeviceReport {
    /// "cpu" or "cuda".
    std::string kind;
    std::string name;
    std::string details;
    /// The precision that "auto" resolves to on this device.
    std::string precision;
    std::vector<DeviceCheck> checks;
};

/// Checks the CPU, and then each GPU that the engine can use.
std::vector<DeviceReport> check_devices();

/// Says why no GPU can be used, and what to do about it. Returns an empty string if a GPU can be used.
std::string why_no_gpu();

/// Whether the driver finds a card.
bool has_card();

/// Applies the key `deterministic` of stored [training] settings.
void choose_algorithms(const spec::Values& training);

/// Initialises the device that stored [training] settings ask for, which would otherwise happen at its first use.
void open_device(const spec::Values& training);
/// Throws InputError if this machine does not support that device and precision. It leaves every GPU untouched.
void check_runtime(const std::string& device, const std::string& precision);

/// While other runs share the device, running out of memory throws an error. It is not handled with smaller passes,
/// which would change the results.
void share_device(bool shared);
bool device_is_shared();
bool is_out_of_memory(const std::exception& error);

/// Memory ran out, and smaller passes cannot help.
class TooLittleMemory : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Tells whether the error means that the device is full or busy, so that the run might succeed later or on another
/// card.
spec::Refusal refusal_in(const std::exception& error);

/// Gives the GPU's cached memory back.
void release_device_memory();
/// The most bytes that the GPU's allocator has held since the last `release_device_memory`; 0 without a GPU.
std::uint64_t peak_device_memory();

/// The size of the host's memory in bytes.
std::uint64_t host_memory();

/// LibTorch's version, followed by its CUDA version or "CPU build".
std::string libtorch_version();

} // namespace eigenscope::train
