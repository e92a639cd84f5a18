#pragma once

#include <c10/core/Device.h>

#include <cstdint>
#include <string>

namespace eigenscope::model {

/// The maker's name for the processor or the GPU.
std::string device_name(c10::Device device);
/// The device's total memory in bytes.
std::uint64_t memory_of(c10::Device device);

/// The index of the GPU that had the most free memory at the first call.
int emptiest_gpu();

/// Sets whether a GPU uses only algorithms that sum in a fixed order.
void make_deterministic(bool deterministic);

/// Whether the device multiplies bfloat16 in hardware.
bool has_bfloat16(c10::Device device);

/// Whether the processor multiplies faster tile by tile than by LibTorch's whole products, which are tuned for Intel's.
/// This is a rule rather than a timing, so that a resumed run takes the same path.
bool prefers_tiled_products();

/// Stops the C library from handing freed tensors back to the system, whose pages each update would fault in again.
void keep_freed_memory();

/// Call this on new memory before filling it. Faulting it in 4 KB at a time would take most of a model's loading time.
void ask_for_huge_pages(void* start, std::size_t bytes);

/// Lets the next allocations, of about this many bytes in all, lie in huge pages. That makes an update some 5% faster.
void reserve_huge_pages(std::size_t bytes);

/// oneDNN keeps a kernel for each of the last 1,024 shapes. Every packed batch has new ones, and their kernels pin
/// gigabytes of freed heap, so this keeps one batch's worth. It sets environment variables, unless the user has set
/// them, so call it before any thread starts.
void keep_few_kernels();

} // namespace eigenscope::model
