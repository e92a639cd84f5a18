#pragma once

#include "core/base/error.hpp"
#include "core/base/strings.hpp"

namespace eigenscope {

/// Returns the declaration with the given name. Throws InputError, suggesting the nearest name, if there is none.
template <typename Declarations>
const auto& find_named(const Declarations& declared, std::string_view kind, std::string_view name) {
    for (const auto& declaration : declared) {
        if (declaration.name == name) {
            return declaration;
        }
    }
    std::vector<std::string> known;
    known.reserve(declared.size());
    for (const auto& declaration : declared) {
        known.emplace_back(declaration.name);
    }
    throw InputError("{}", unknown_name_message(kind, name, known));
}

} // namespace eigenscope
