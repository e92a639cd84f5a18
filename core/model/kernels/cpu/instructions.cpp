#include "core/model/kernels/cpu/instructions.hpp"

#include <array>

namespace eigenscope::model::cpu {

Instructions widest_instructions() {
    if (__builtin_cpu_supports("x86-64-v4")) {
        return __builtin_cpu_supports("avx512bf16") != 0 ? Instructions::avx512_bf16 : Instructions::avx512;
    }
    return __builtin_cpu_supports("x86-64-v3") ? Instructions::avx2 : Instructions::sse2;
}

bool multiplies_bfloat16(Instructions instructions) {
    // Where there is AMX, oneDNN would take that instead, and our tiles have not been tried with it.
    return instructions == Instructions::avx512_bf16 && __builtin_cpu_supports("amx-bf16") == 0;
}

std::string_view name_of(Instructions instructions) {
    constexpr std::array names = {"SSE2", "AVX2", "AVX-512", "AVX-512 BF16"};
    return names.at(static_cast<std::size_t>(instructions));
}

} // namespace eigenscope::model::cpu
