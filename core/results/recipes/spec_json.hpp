#pragma once

#include "core/base/error.hpp"
#include "core/base/strings.hpp"

#include <nlohmann/json.hpp>

// The JSON of saved figures and tables. Private to core/results.
namespace eigenscope::results {

template <typename Type, typename = void>
struct SpecSerializer : nlohmann::adl_serializer<Type> {};

using SpecJson = nlohmann::basic_json<nlohmann::ordered_map, std::vector, std::string, bool, std::int64_t,
                                      std::uint64_t, double, std::allocator, SpecSerializer>;

template <typename Type>
struct SpecSerializer<std::optional<Type>> {
    static void to_json(SpecJson& json, const std::optional<Type>& value) {
        json = value ? SpecJson(*value) : SpecJson();
    }
    static void from_json(const SpecJson& json, std::optional<Type>& value) {
        value = json.is_null() ? std::nullopt : std::optional(json.get<Type>());
    }
};

/// People edit these files, and a misspelt key would otherwise do nothing.
inline void refuse_unknown_keys(const SpecJson& given, const SpecJson& defaults) {
    std::vector<std::string> known;
    for (const auto& item : defaults.items()) {
        known.push_back(item.key());
    }
    for (const auto& item : given.items()) {
        if (!defaults.contains(item.key())) {
            throw InputError("{}", unknown_name_message("key", item.key(), known));
        }
    }
}

} // namespace eigenscope::results
