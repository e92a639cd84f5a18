#pragma once

#include <cstddef>
#include <functional>

namespace eigenscope::analysis {

/// Calls `work(first, last)` for consecutive ranges of at most `grain` items, on several threads. The ranges do not
/// depend on the number of threads, so neither do results. Rethrows the first exception.
void parallel_ranges(std::size_t count, std::size_t grain, const std::function<void(std::size_t, std::size_t)>& work);

#if defined(__x86_64__)
template <typename Kernel>
[[gnu::target("avx2,fma"), gnu::flatten]] void run_with_avx2(const Kernel& kernel) {
    kernel();
}
#endif

/// Runs `kernel` compiled for AVX2 where the processor has it, so that the binary stays portable.
template <typename Kernel>
void vectorised(const Kernel& kernel) {
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
        run_with_avx2(kernel);
        return;
    }
#endif
    kernel();
}

} // namespace eigenscope::analysis
