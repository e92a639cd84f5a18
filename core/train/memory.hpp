#pragma once

#include <c10/util/Exception.h>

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
        // The CPU's allocator, and cuBLAS, have no exception of their own for it.
        const std::string_view text = error.what_without_backtrace();
        if (text.find("can't allocate memory") == text.npos && text.find("ALLOC_FAILED") == text.npos) {
            throw;
        }
        return false;
    }
}

} // namespace eigenscope::train
