#pragma once

#include <c10/util/Exception.h>

#include <algorithm>
#include <array>
#include <new>
#include <string_view>

namespace eigenscope::train {

/// Runs `work`, and returns false if it ended because a device's memory ran out.
template <typename Work>
bool fits_in_memory(const Work& work) {
    try {
        work();
        return true;
    } catch (const c10::OutOfMemoryError&) {
        return false;
    } catch (const std::bad_alloc&) {
        return false;
    } catch (const c10::Error& error) {
        // The CPU's allocator, cuBLAS and the CUDA run time have no exception of their own for it.
        const std::string_view text = error.what_without_backtrace();
        constexpr std::array signs = {"can't allocate memory", "ALLOC_FAILED", "out of memory"};
        if (std::ranges::none_of(signs, [&](const char* sign) { return text.find(sign) != text.npos; })) {
            throw;
        }
        return false;
    }
}

} // namespace eigenscope::train
