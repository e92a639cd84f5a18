#pragma once

#include "core/train/devices.hpp"

namespace eigenscope::train {

/// Runs `work`, and returns false if memory ran out. On a shared device, that error is rethrown instead.
template <typename Work>
bool fits_in_memory(const Work& work) {
    try {
        work();
        return true;
    } catch (const std::exception& error) {
        if (!is_out_of_memory(error) || device_is_shared()) {
            throw;
        }
        return false;
    }
}

} // namespace eigenscope::train
