#pragma once

// How the store's structs map to JSON. Private to core/store.

#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/spec/parameter.hpp"
#include "core/store/run_outcome.hpp"

#include <nlohmann/json.hpp>

namespace eigenscope::store {

template <typename Type, typename = void>
struct Serializer : nlohmann::adl_serializer<Type> {};

using Json = nlohmann::basic_json<nlohmann::ordered_map, std::vector, std::string, bool, std::int64_t, std::uint64_t,
                                  double, std::allocator, Serializer>;

template <>
struct Serializer<double> : nlohmann::adl_serializer<double> {
    static void from_json(const Json& json, double& number) {
        if (json.is_null()) {
            number = undefined;
        } else {
            nlohmann::adl_serializer<double>::from_json(json, number);
        }
    }
};

template <typename Type>
struct Serializer<std::optional<Type>> {
    static void to_json(Json& json, const std::optional<Type>& value) { json = value ? Json(*value) : Json(); }
    static void from_json(const Json& json, std::optional<Type>& value) {
        value = json.is_null() ? std::nullopt : std::optional(json.get<Type>());
    }
};

template <>
struct Serializer<std::map<int, double>> {
    static void to_json(Json& json, const std::map<int, double>& values);
    static void from_json(const Json& json, std::map<int, double>& values);
};

template <>
struct Serializer<spec::Values> {
    static void to_json(Json& json, const spec::Values& values);
    static void from_json(const Json& json, spec::Values& values);
};

// A field that a file lacks keeps its default, so that fields can be added without a new format version.
#define STORED_FIELDS NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT

STORED_FIELDS(Diversity, n, eigenvalues, gm, hm, rankme, top10_share, mean_norm)
STORED_FIELDS(PooledDiversity, cls, mean)

/// Bytes that are not UTF-8, as a path may have, are replaced rather than fatal.
std::string json_text(const Json& json, int indent = -1);

/// The object with `format_version` as its first key.
Json with_version(const Json& object);

/// Adds the format version to the first line of a JSON Lines file. Users' scripts would mistake a separate line for a
/// row or an event.
std::string with_version_in_first_line(std::string lines);

/// Parses one line of a JSON Lines file. Refuses a newer format version.
Json parse_line(const std::string& line, const std::filesystem::path& path);

/// The library's message without its error number.
std::string cause_of(const Json::exception& error);

/// `remedy` tells the user what to do about a damaged file. `version`, if given, gets the file's format version.
template <typename Type>
Type read_versioned(const std::filesystem::path& path, std::string_view remedy, int* version = nullptr) {
    try {
        const auto json = Json::parse(read_file(path));
        const int stated = json.at("format_version").get<int>();
        check_version(stated, path);
        if (version != nullptr) {
            *version = stated;
        }
        return json.get<Type>();
    } catch (const Json::exception& error) {
        throw InputError("{} is damaged: {}. {}", path.string(), cause_of(error), remedy);
    }
}

} // namespace eigenscope::store
