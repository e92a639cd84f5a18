#pragma once

#include "core/base/error.hpp"

#include <string>

namespace eigenscope {

/// Runs `action`, and puts the part of the study that it was about in front of any InputError.
template <typename Action>
decltype(auto) concerning(const std::string& subject, const Action& action) {
    try {
        return action();
    } catch (const InputError& error) {
        throw InputError("{}: {}", subject, error.what());
    }
}

} // namespace eigenscope
