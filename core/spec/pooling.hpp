#pragma once

#include "core/base/error.hpp"
#include "core/base/strings.hpp"

#include <array>

namespace eigenscope::spec {

/// How a row's tokens become one vector.
enum class Pooling { cls, mean };

inline constexpr std::array poolings{Pooling::cls, Pooling::mean};

/// Returns the name that files and flags use.
inline std::string pooling_name(Pooling pooling) {
    return pooling == Pooling::cls ? "cls" : "mean";
}

inline std::string pooling_title(Pooling pooling) {
    return pooling == Pooling::cls ? "[CLS]" : "[MEAN]";
}

inline Pooling pooling_named(std::string_view name) {
    for (const Pooling pooling : poolings) {
        if (pooling_name(pooling) == name) {
            return pooling;
        }
    }
    throw InputError("{}", unknown_name_message("pooling", name, {"cls", "mean"}));
}

/// Returns the `cls` or the `mean` member of `both`.
template <typename Both>
const auto& pooled(const Both& both, Pooling pooling) {
    return pooling == Pooling::cls ? both.cls : both.mean;
}

} // namespace eigenscope::spec
