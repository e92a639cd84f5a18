#pragma once

#include "core/train/devices.hpp"

namespace eigenscope::train {

/// Runs `work`, and returns false if it ended because the memory of a device that it has to itself ran out.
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
