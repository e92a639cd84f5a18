#include "core/store/json.hpp"

#include "core/base/strings.hpp"

namespace eigenscope::store {

void Serializer<std::map<int, double>>::to_json(Json& json, const std::map<int, double>& values) {
    json = Json::object();
    for (const auto& [key, value] : values) {
        json[std::to_string(key)] = value;
    }
}

void Serializer<std::map<int, double>>::from_json(const Json& json, std::map<int, double>& values) {
    for (const auto& [key, value] : json.items()) {
        values[static_cast<int>(parse_integer(key).value_or(0))] = value.get<double>();
    }
}

void Serializer<spec::Values>::to_json(Json& json, const spec::Values& values) {
    json = Json::object();
    for (const auto& [name, value] : values) {
        auto& field = json[name];
        std::visit(
            [&field]<typename Type>(const Type& held) {
                if constexpr (!std::is_same_v<Type, std::monostate>) {
                    field = held;
                }
            },
            value);
    }
}

void Serializer<spec::Values>::from_json(const Json& json, spec::Values& values) {
    for (const auto& [name, field] : json.items()) {
        auto& value = values[name];
        if (field.is_boolean()) {
            value = field.get<bool>();
        } else if (field.is_number_integer()) {
            value = field.get<std::int64_t>();
        } else if (field.is_number()) {
            value = field.get<double>();
        } else if (!field.is_null()) {
            value = field.get<std::string>();
        }
    }
}

std::string json_text(const Json& json, int indent) {
    return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

Json with_version(const Json& object) {
    Json versioned = {{"format_version", format_version}};
    versioned.update(object);
    return versioned;
}

std::string with_version_in_first_line(std::string lines) {
    if (const auto end = lines.find("}\n"); end != std::string::npos) {
        lines.insert(end, fmt::format(R"(,"format_version":{})", format_version));
    }
    return lines;
}

Json parse_line(const std::string& line, const std::filesystem::path& path) {
    auto json = Json::parse(line);
    check_version(json.value("format_version", format_version), path);
    return json;
}

std::string cause_of(const Json::exception& error) {
    const std::string message = error.what();
    const auto number_end = message.find("] ");
    return number_end == std::string::npos ? message : message.substr(number_end + 2);
}

void check_version(int version, const std::filesystem::path& path) {
    if (version > format_version) {
        throw InputError("{} has format version {}, and this Eigenscope reads up to {}; use a newer release",
                         path.string(), version, format_version);
    }
}

} // namespace eigenscope::store
