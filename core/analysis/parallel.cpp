#include "core/analysis/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <future>
#include <thread>
#include <vector>

namespace eigenscope::analysis {

#if defined(__x86_64__)
bool uses_avx2() {
    static const bool usable =
        __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && std::getenv("EIGENSCOPE_NO_AVX2") == nullptr;
    return usable;
}
#endif

void parallel_ranges(std::size_t count, std::size_t grain, const std::function<void(std::size_t, std::size_t)>& work) {
    // Threads are started for each call, which stops paying beyond a few of them.
    static const std::size_t most_threads = std::clamp(std::thread::hardware_concurrency(), 1U, 8U);
    std::atomic<std::size_t> next = 0;
    const auto take_ranges = [&] {
        for (std::size_t first = next.fetch_add(grain); first < count; first = next.fetch_add(grain)) {
            work(first, std::min(count, first + grain));
        }
    };
    std::vector<std::future<void>> helpers;
    while (helpers.size() + 1 < std::min(most_threads, (count + grain - 1) / grain)) {
        helpers.push_back(std::async(std::launch::async, take_ranges));
    }
    take_ranges();
    for (auto& helper : helpers) {
        helper.get();
    }
}

} // namespace eigenscope::analysis
