#pragma once

#include <c10/core/Device.h>

#include <string>

namespace eigenscope::model {

/// The maker's name for the processor or the GPU.
std::string device_name(c10::Device device);

/// Whether the device multiplies bfloat16 in hardware.
bool has_bfloat16(c10::Device device);

/// MKL leaves AVX-512 unused on processors that are not Intel's, and oneDNN does not. This is a rule rather than a
/// timing, so that a resumed run takes the same path.
bool onednn_outruns_mkl();

/// Stops the C library from handing freed tensors back to the system, whose pages each update would fault in again.
void keep_freed_memory();

} // namespace eigenscope::model
