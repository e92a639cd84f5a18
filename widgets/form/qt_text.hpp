#pragma once

#include <QString>
#include <string_view>

namespace eigenscope::form {

/// From the UTF-8 of `core`.
inline QString qt(std::string_view text) {
    return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
}

} // namespace eigenscope::form
