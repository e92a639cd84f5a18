#pragma once

#include "core/model/kernels/cpu/instructions.hpp"

#include <c10/core/ScalarType.h>
#include <gtest/gtest.h>

namespace eigenscope::test {

/// Every set of instructions with every precision.
inline auto every_kernel_case() {
    using enum model::cpu::Instructions;
    return testing::Combine(testing::Values(sse2, avx2, avx512, avx512_bf16),
                            testing::Values(at::kFloat, at::kBFloat16));
}

inline std::string kernel_case_name(std::string_view instructions, at::ScalarType precision) {
    auto name = std::string(instructions) + "_" + c10::toString(precision);
    std::erase_if(name, [](char letter) { return letter == '-' || letter == ' '; });
    return name;
}

} // namespace eigenscope::test
