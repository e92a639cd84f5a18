#pragma once

#include <QString>
#include <string_view>

namespace eigenscope::form {

/// Converts from the UTF-8 strings that `core` uses.
inline QString qt(std::string_view text) {
    return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
}

} // namespace eigenscope::form
