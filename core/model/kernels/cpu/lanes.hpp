#pragma once

#include "core/model/kernels/cpu/array.hpp"

#include <immintrin.h>

#include <bit>
#include <utility>

namespace eigenscope::model::cpu {

/// In each lane, `then` where `left` is below `right`, and `otherwise` elsewhere.
template <typename Vector>
auto if_below(Vector left, auto right, auto then, auto otherwise) {
    return left < right ? then : otherwise;
}

/// GCC compares lane by lane unless the comparison is written in a function that has AVX-512's masks.
template <typename Vector>
    requires(sizeof(Vector) == 64)
[[gnu::target("avx512f")]] auto if_below(Vector left, auto right, auto then, auto otherwise) {
    return left < right ? then : otherwise;
}

/// A vector register of `Count` floats. Kernels are written over it once, and compiled for each width. GCC's own
/// vectoriser is several times slower on rows as short as a model's.
template <int Count, bool RoundsInHardware = false>
struct Lanes {
    static constexpr int count = Count;

    // GCC ignores the attributes on an alias whose size depends on a template's parameter.
    // NOLINTBEGIN(modernize-use-using)
    typedef float Floats __attribute__((vector_size(4 * Count)));
    typedef std::uint32_t Words __attribute__((vector_size(4 * Count)));
    typedef std::uint16_t Halves __attribute__((vector_size(2 * Count)));
    // The same in an array, where a vector may start at any value.
    typedef float StoredFloats __attribute__((vector_size(4 * Count), aligned(4)));
    typedef std::uint16_t StoredHalves __attribute__((vector_size(2 * Count), aligned(2)));
    // NOLINTEND(modernize-use-using)

    static Floats read(const float* values) { return *reinterpret_cast<const StoredFloats*>(values); }
    static void write(float* values, Floats vector) { *reinterpret_cast<StoredFloats*>(values) = vector; }
    static void add_to(float* sums, Floats vector) { write(sums, read(sums) + vector); }

    static Floats read(Array array, std::int64_t first) {
        if (!array.is_bfloat16) {
            return read(static_cast<const float*>(array.data) + first);
        }
        return std::bit_cast<Floats>(widened(*static_cast<const StoredHalves*>(array.from(first).data)) << 16);
    }

    /// Rounds to the nearest, and ties to even. The hardware also turns subnormal numbers into 0.
    static void write(Array array, std::int64_t first, Floats vector) {
        if (!array.is_bfloat16) {
            write(static_cast<float*>(array.data) + first, vector);
        } else if constexpr (RoundsInHardware) {
            round_in_hardware(array.from(first).data, vector);
        } else {
            constexpr std::uint32_t infinity = 0x7f800000;
            constexpr std::uint32_t quiet_nan = 0x7fc0;
            const auto bits = std::bit_cast<Words>(vector);
            const Words rounded =
                if_below(bits & 0x7fffffff, infinity + 1, (bits + 0x7fff + ((bits >> 16) & 1)) >> 16, quiet_nan);
            *static_cast<StoredHalves*>(array.from(first).data) = __builtin_convertvector(rounded, Halves);
        }
    }

    /// The nearest bfloat16 values.
    static Floats rounded(Floats vector) {
        Halves halves;
        write({&halves, /*is_bfloat16=*/true}, 0, vector);
        return std::bit_cast<Floats>(widened(halves) << 16);
    }

    static Words widened(Halves halves) {
        if constexpr (Count == 16) {
            return widen_in_one_step(halves);
        } else {
            return __builtin_convertvector(halves, Words);
        }
    }

    /// Each lane's number, counted from `first`.
    static Words numbered(std::uint32_t first) {
        return [=]<std::uint32_t... Lane>(std::integer_sequence<std::uint32_t, Lane...>) {
            return Words{Lane...} + first;
        }(std::make_integer_sequence<std::uint32_t, Count>());
    }

    /// Combines all lanes, and gives each the result.
    template <int Distance = Count / 2, typename Combine>
    static Floats across(Floats vector, const Combine& combine) {
        if constexpr (Distance == 0) {
            return vector;
        } else {
            const auto swapped = [&]<int... Lane>(std::integer_sequence<int, Lane...>) -> Floats {
                return __builtin_shufflevector(vector, vector, (Lane ^ Distance)...);
            };
            return across<Distance / 2>(combine(vector, swapped(std::make_integer_sequence<int, Count>())), combine);
        }
    }
    static float sum(Floats vector) {
        return across(vector, [](Floats one, Floats other) -> Floats { return one + other; })[0];
    }

    /// Calls `visit(lanes, first)` for each vector of `total` values, and with one lane for each value that is left.
    template <typename Visit>
    static void for_each(std::int64_t total, const Visit& visit) {
        std::int64_t first = 0;
        for (; first + Count <= total; first += Count) {
            visit(Lanes(), first);
        }
        for (; first < total; ++first) {
            visit(Lanes<1>(), first);
        }
    }

    /// The sum of what `term(lanes, first)` gives in the calls of `for_each`.
    template <typename Term>
    static float sum_over(std::int64_t total, const Term& term) {
        Floats sums{};
        float rest = 0;
        for_each(total, [&](auto lanes, std::int64_t first) {
            if constexpr (lanes.count == Count) {
                sums += term(lanes, first);
            } else {
                rest += term(lanes, first)[0];
            }
        });
        return sum(sums) + rest;
    }

    static void copy(Array source, Array target, std::int64_t total) {
        for_each(total, [=](auto lanes, std::int64_t first) { lanes.write(target, first, lanes.read(source, first)); });
    }

private:
    // NOLINTBEGIN(portability-simd-intrinsics)
    [[gnu::target("avx512f,avx512bf16")]] static void round_in_hardware(void* target, const Floats& vector) {
        _mm256_storeu_si256(static_cast<__m256i*>(target), reinterpret_cast<__m256i>(_mm512_cvtneps_pbh(vector)));
    }
    /// GCC would widen the two halves separately.
    [[gnu::target("avx512f")]] static Words widen_in_one_step(const Halves& halves) {
        return reinterpret_cast<Words>(_mm512_maskz_cvtepu16_epi32(0xffff, reinterpret_cast<__m256i>(halves)));
    }
    // NOLINTEND(portability-simd-intrinsics)
};

} // namespace eigenscope::model::cpu
