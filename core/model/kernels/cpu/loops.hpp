#pragma once

// Helpers that the kernels' sources share. They need the compiler options of this folder.

#include "core/model/kernels/cpu/instructions.hpp"
#include "core/model/kernels/cpu/lanes.hpp"

#include <algorithm>
#include <exception>

namespace eigenscope::model::cpu {

// Flattening compiles all that a kernel calls for the same instructions.
template <typename Kernel>
[[gnu::target("avx512f,avx512vl,avx512dq,avx512bw,avx512bf16,fma"), gnu::flatten]] void
run_avx512_bf16(const Kernel& kernel) {
    kernel(Lanes<16, true>());
}

template <typename Kernel>
[[gnu::target("avx512f,avx512vl,avx512dq,avx512bw,fma"), gnu::flatten]] void run_avx512(const Kernel& kernel) {
    kernel(Lanes<16>());
}

template <typename Kernel>
[[gnu::target("avx2,fma"), gnu::flatten]] void run_avx2(const Kernel& kernel) {
    kernel(Lanes<8>());
}

/// Calls `kernel(lanes)` on this thread.
template <typename Kernel>
void run_with(Instructions instructions, const Kernel& kernel) {
    if (instructions == Instructions::avx512_bf16) {
        run_avx512_bf16(kernel);
    } else if (instructions == Instructions::avx512) {
        run_avx512(kernel);
    } else if (instructions == Instructions::avx2) {
        run_avx2(kernel);
    } else {
        kernel(Lanes<4>());
    }
}

/// Calls `kernel(task, lanes)` for each task, on LibTorch's threads. Tasks must not share what they write.
template <typename Kernel>
void for_each_task(Instructions instructions, std::int64_t tasks, const Kernel& kernel) {
    std::exception_ptr failure;
#pragma omp parallel for schedule(guided) if (tasks > 1)
    for (std::int64_t task = 0; task < tasks; ++task) {
        try {
            run_with(instructions, [&](auto lanes) { kernel(task, lanes); });
        } catch (...) {
#pragma omp critical
            failure = std::current_exception();
        }
    }
    if (failure) {
        std::rethrow_exception(failure);
    }
}

/// Calls `kernel(row, lanes)` for each row. The rows of a group are taken in order, by one thread.
template <typename Kernel>
void for_each_row(Instructions instructions, std::int64_t rows, const Kernel& kernel) {
    for_each_task(instructions, groups_in(rows), [&](std::int64_t group, auto lanes) {
        // No store can change a copy, so its values stay in registers.
        const Kernel own = kernel;
        for (auto row = group * group_rows; row < std::min(rows, (group + 1) * group_rows); ++row) {
            own(row, lanes);
        }
    });
}

} // namespace eigenscope::model::cpu
