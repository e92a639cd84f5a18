#include "core/spec/config_file.hpp"

#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/base/strings.hpp"

#include <map>

namespace eigenscope::spec {

ConfigFile::ConfigFile(std::filesystem::path path) : path_(std::move(path)) {
    try {
        json_ = nlohmann::json::parse(read_file(path_));
    } catch (const nlohmann::json::exception& error) {
        refuse(fmt::format("this is not JSON ({})", error.what()));
    }
    if (!json_.is_object()) {
        refuse("this is not a JSON object");
    }
}

bool ConfigFile::has(const char* key) const {
    return json_.contains(key) && !json_[key].is_null();
}

bool ConfigFile::is_null(const char* key) const {
    return json_.contains(key) && json_[key].is_null();
}

bool ConfigFile::is_set(const char* key) const {
    return has(key) && !json_[key].empty() && json_[key] != false;
}

ConfigFile ConfigFile::part(const char* key) const {
    auto inner = *this;
    inner.json_ = has(key) ? json_[key] : nlohmann::json::object();
    expect(inner.json_.is_object(), key, "an object");
    return inner;
}

bool ConfigFile::flag(const char* key, bool fallback) const {
    if (!has(key)) {
        return fallback;
    }
    expect(json_[key].is_boolean(), key, "true or false");
    return json_[key].get<bool>();
}

int ConfigFile::integer(const char* key, int fallback, int minimum) const {
    // This limit is far above any real model's sizes, and low enough that their sums stay within an int.
    constexpr int maximum = 10'000'000;
    if (!has(key)) {
        return fallback;
    }
    const auto& value = json_[key];
    expect(value.is_number_integer() && value.get<double>() >= minimum && value.get<double>() <= maximum, key,
           fmt::format("a whole number from {} to {}", minimum, maximum));
    return value.get<int>();
}

int ConfigFile::first_integer(const char* key, int fallback) const {
    auto single = *this;
    if (has(key) && json_[key].is_array() && !json_[key].empty()) {
        single.json_[key] = json_[key].front();
    }
    return single.integer(key, fallback, 0);
}

double ConfigFile::number(const char* key, double fallback) const {
    if (!has(key)) {
        return fallback;
    }
    expect(json_[key].is_number() && json_[key].get<double>() >= 0, key, "a number of 0 or more");
    return json_[key].get<double>();
}

double ConfigFile::rate(const char* key, double fallback) const {
    const double value = number(key, fallback);
    expect(value < 1, key, "below 1");
    return value;
}

std::string ConfigFile::text(const char* key, std::string_view fallback) const {
    if (!has(key)) {
        return std::string(fallback);
    }
    expect(json_[key].is_string(), key, "a text");
    return json_[key].get<std::string>();
}

std::vector<std::string> ConfigFile::texts(const char* key) const {
    std::vector<std::string> parts;
    if (has(key) && json_[key].is_array()) {
        for (const auto& part : json_[key]) {
            expect(part.is_string(), key, "a list of texts");
            parts.push_back(part.get<std::string>());
        }
    } else if (has(key)) {
        for (const auto& part : split(text(key, ""), '|')) {
            parts.push_back(ascii_lower(trimmed(part)));
        }
    }
    return parts;
}

std::vector<std::string> ConfigFile::numbered_texts(const char* key) const {
    std::vector<std::string> parts;
    for (std::size_t index = 0; has(key) && index < json_[key].size(); ++index) {
        const auto found = json_[key].find(std::to_string(index));
        expect(found != json_[key].end() && found->is_primitive(), key, "an object with the keys 0, 1 and so on");
        parts.push_back(found->is_string() ? found->get<std::string>() : found->dump());
    }
    return parts;
}

Activation ConfigFile::activation(const char* key, std::string_view fallback) const {
    using enum Activation;
    static const std::map<std::string, Activation> known = {
        {"gelu", gelu}, {"gelu_new", gelu_tanh}, {"gelu_pytorch_tanh", gelu_tanh}, {"relu", relu},
        {"silu", silu}, {"swish", silu},         {"tanh", Activation::tanh}};
    const auto name = text(key, fallback);
    if (!known.contains(name)) {
        refuse(fmt::format("{} = \"{}\" is not supported; gelu, gelu_new, relu, silu and tanh are", key, name));
    }
    return known.at(name);
}

void ConfigFile::refuse(std::string_view reason) const {
    throw InputError("{}: {}", path_.string(), reason);
}

void ConfigFile::expect(bool holds, const char* key, std::string_view expected) const {
    if (!holds) {
        refuse(fmt::format("{} must be {}", key, expected));
    }
}

} // namespace eigenscope::spec
