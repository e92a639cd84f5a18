#include "core/analysis/parallel.hpp"

#include "core/base/strings.hpp"

#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <cstdlib>

namespace eigenscope::analysis {

#if defined(__x86_64__)
bool uses_avx2() {
    static const bool usable =
        __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && std::getenv("EIGENSCOPE_NO_AVX2") == nullptr;
    return usable;
}
#endif

void parallel_ranges(std::size_t count, std::size_t grain, const std::function<void(std::size_t, std::size_t)>& work) {
    // Left to itself, TBB keeps to the cores that the affinity mask and a container's quota allow.
    static tbb::task_arena arena([] {
        const char* asked = std::getenv("OMP_NUM_THREADS");
        const int cores = tbb::info::default_concurrency();
        return static_cast<int>(
            std::clamp<std::int64_t>(parse_integer(asked != nullptr ? asked : "").value_or(cores), 1, cores));
    }());
    arena.execute([&] {
        // A caller that waits must not take up another's work, which may be far longer than its own.
        tbb::this_task_arena::isolate([&] {
            tbb::parallel_for(std::size_t{0}, count, grain,
                              [&](std::size_t first) { work(first, std::min(count, first + grain)); });
        });
    });
}

} // namespace eigenscope::analysis
