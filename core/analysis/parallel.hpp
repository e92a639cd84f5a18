#pragma once

#include <cstddef>
#include <functional>

namespace eigenscope::analysis {

/// Calls `work(first, last)` for consecutive ranges of at most `grain` items, on several threads. The ranges do not
/// depend on the number of threads, so neither do results. Rethrows the first exception.
void parallel_ranges(std::size_t count, std::size_t grain, const std::function<void(std::size_t, std::size_t)>& work);

/// A vector of eight floats. The hottest loops use it, since the compiler does not reliably vectorise a sum by itself.
/// It is never passed by value, because the calling convention would then depend on the processor.
inline constexpr std::size_t float_lanes = 8;
using FloatLanes [[gnu::vector_size(float_lanes * sizeof(float))]] = float;

inline float sum_of_lanes(const FloatLanes& lanes) {
    return ((lanes[0] + lanes[4]) + (lanes[1] + lanes[5])) + ((lanes[2] + lanes[6]) + (lanes[3] + lanes[7]));
}

#if defined(__x86_64__)
/// Whether the processor has AVX2 and FMA, and the environment variable EIGENSCOPE_NO_AVX2 is not set.
bool uses_avx2();

template <typename Kernel>
[[gnu::target("avx2,fma"), gnu::flatten]] void run_with_avx2(const Kernel& kernel) {
    kernel();
}
#endif

/// Runs `kernel` compiled for AVX2 where the processor has it, so that the binary stays portable.
template <typename Kernel>
void vectorised(const Kernel& kernel) {
#if defined(__x86_64__)
    if (uses_avx2()) {
        run_with_avx2(kernel);
        return;
    }
#endif
    kernel();
}

} // namespace eigenscope::analysis
