#pragma once

#include "core/base/error.hpp"

#include <string>

namespace eigenscope {

/// Runs `action`, and prefixes the message of any InputError with `subject`, such as a part of the study.
template <typename Action>
decltype(auto) concerning(const std::string& subject, const Action& action) {
    try {
        return action();
    } catch (const InputError& error) {
        throw InputError("{}: {}", subject, error.what());
    }
}

} // namespace eigenscope
