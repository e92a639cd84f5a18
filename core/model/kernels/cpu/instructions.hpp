#pragma once

#include <string_view>

namespace eigenscope::model::cpu {

/// Every kernel is compiled once for each of these, so that one binary suits any x86-64 processor. They are ordered
/// from narrow to wide.
enum class Instructions { sse2, avx2, avx512, avx512_bf16 };

Instructions widest_instructions();
/// Whether a Product with these instructions multiplies bfloat16 as it is, rather than widened to float32.
bool multiplies_bfloat16(Instructions instructions);
std::string_view name_of(Instructions instructions);

} // namespace eigenscope::model::cpu
