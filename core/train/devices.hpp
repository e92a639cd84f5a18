#pragma once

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

/// With whether it is built for CUDA.
std::string libtorch_version();

} // namespace eigenscope::train
