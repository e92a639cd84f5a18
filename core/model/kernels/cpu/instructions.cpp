#include "core/model/kernels/cpu/instructions.hpp"

#include <array>

namespace eigenscope::model::cpu {

Instructions widest_instructions() {
    if (__builtin_cpu_supports("x86-64-v4")) {
        return Instructions::avx512;
    }
    return __builtin_cpu_supports("x86-64-v3") ? Instructions::avx2 : Instructions::sse2;
}

std::string_view name_of(Instructions instructions) {
    constexpr std::array names = {"SSE2", "AVX2", "AVX-512"};
    return names.at(static_cast<std::size_t>(instructions));
}

} // namespace eigenscope::model::cpu
