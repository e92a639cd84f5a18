#pragma once

// Helpers that the kernels' sources share. They need the compiler options of this folder.

#include "core/model/kernels/cpu/array.hpp"
#include "core/model/kernels/cpu/instructions.hpp"

#include <bit>
#include <cstdint>
#include <exception>
#include <type_traits>

namespace eigenscope::model::cpu {

/// The number of floats in a vector register.
template <int Count>
using Lanes = std::integral_constant<int, Count>;

// Flattening compiles all that a kernel calls for the same instructions.
template <typename Kernel>
[[gnu::target("avx512f,avx512vl,avx512dq,avx512bw,fma"), gnu::flatten]] void run_avx512(const Kernel& kernel,
                                                                                        std::int64_t task) {
    kernel(task, Lanes<16>());
}

template <typename Kernel>
[[gnu::target("avx2,fma"), gnu::flatten]] void run_avx2(const Kernel& kernel, std::int64_t task) {
    kernel(task, Lanes<8>());
}

/// Calls `kernel(task, lanes)` for each task, on LibTorch's threads. Tasks must not share what they write.
template <typename Kernel>
void for_each_task(Instructions instructions, std::int64_t tasks, const Kernel& kernel) {
    std::exception_ptr failure;
#pragma omp parallel for schedule(guided) if (tasks > 1)
    for (std::int64_t task = 0; task < tasks; ++task) {
        try {
            if (instructions == Instructions::avx512) {
                run_avx512(kernel, task);
            } else if (instructions == Instructions::avx2) {
                run_avx2(kernel, task);
            } else {
                kernel(task, Lanes<4>());
            }
        } catch (...) {
#pragma omp critical
            failure = std::current_exception();
        }
    }
    if (failure) {
        std::rethrow_exception(failure);
    }
}

/// Calls `kernel(group, first_row, end_row)` for each group of rows.
template <typename Kernel>
void for_each_group(Instructions instructions, std::int64_t rows, const Kernel& kernel) {
    for_each_task(instructions, groups_in(rows), [&](std::int64_t group, auto /*lanes*/) {
        kernel(group, group * group_rows, std::min(rows, (group + 1) * group_rows));
    });
}

/// eˣ for x ≤ 0, to a relative 2·10⁻⁷, without a branch or a call. Below −60 it is 0, which keeps slow subnormal
/// numbers out of later products.
inline float exp_of_negative(float x) {
    // Adding 1.5·2²³ rounds to an integer n, which is then the low bits. eˣ = 2ⁿ·eʳ, with |r| ≤ ln 2 / 2.
    constexpr float rounder = 0x1.8p23F;
    constexpr float ln2_high = 0x1.62e4p-1F;
    constexpr float ln2_low = 1.42860682e-6F;
    const float shifted = x * 1.44269504F + rounder;
    const float n = shifted - rounder;
    const float r = (x - n * ln2_high) - n * ln2_low;
    const float tail = 1 / 24.0F + r * (1 / 120.0F + r * (1 / 720.0F + r * (1 / 5040.0F)));
    const float series = 1 + r * (1 + r * (1 / 2.0F + r * (1 / 6.0F + r * tail)));
    const auto power = std::bit_cast<float>((std::bit_cast<std::uint32_t>(shifted) + 127) << 23);
    return x < -60 ? 0 : series * power;
}

} // namespace eigenscope::model::cpu
