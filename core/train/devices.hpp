#pragma once

#include "core/spec/parameter.hpp"
#include "core/spec/worker_messages.hpp"

#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

namespace eigenscope::train {

/// One pass of a small random encoder, forwards and backwards, against LibTorch's plain float32 operators on the CPU.
struct DeviceCheck {
    std::string precision;
    /// The larger relative error, of the logits and of the gradient. NaN if the pass failed.
    double error = 0;
    double tolerance = 0;
    /// Why it failed, if it did.
    std::string failure;

    bool passed() const { return error <= tolerance; }
};

struct DeviceReport {
    /// "cpu" or "cuda".
    std::string kind;
    std::string name;
    std::string details;
    /// What "auto" means on it.
    std::string precision;
    std::vector<DeviceCheck> checks;
};

/// The CPU, and then each GPU that the engine can use.
std::vector<DeviceReport> check_devices();

/// A sentence with the cause and the remedy; empty if a GPU is in use.
std::string why_no_gpu();

/// Whether the driver finds a card.
bool has_card();

/// Applies the key `deterministic` of stored [training] settings.
void choose_algorithms(const spec::Values& training);

/// Readies the device that such settings ask for, which its first use would otherwise do.
void open_device(const spec::Values& training);
/// Throws InputError if this machine cannot give that device and precision. It leaves every GPU untouched.
void check_runtime(const std::string& device, const std::string& precision);

/// While other runs share the device, running out of memory is not made up for with smaller passes, which would change
/// the results. It is thrown instead.
void share_device(bool shared);
bool device_is_shared();
bool is_out_of_memory(const std::exception& error);

/// Memory ran out, and smaller passes are no way out.
class TooLittleMemory : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// What the error says of the device, if it is one that another time or another card might not give.
spec::Refusal refusal_in(const std::exception& error);

/// Gives the GPU's cached memory back.
void release_device_memory();
/// The most bytes that the GPU's allocator has held since then; 0 without a GPU.
std::uint64_t peak_device_memory();

/// In bytes.
std::uint64_t host_memory();

/// With whether it is built for CUDA.
std::string libtorch_version();

} // namespace eigenscope::train
