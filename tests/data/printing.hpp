#pragma once

#include "core/data/dataset.hpp"

#include <fmt/format.h>

#include <ostream>

namespace eigenscope::data {

inline void PrintTo(const Example& example, std::ostream* out) {
    *out << fmt::format("{:?} | {:?} | {:?}", example.text, example.text_pair.value_or("(none)"),
                        example.label.value_or("(none)"));
}

} // namespace eigenscope::data
