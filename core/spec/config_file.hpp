#pragma once

#include "core/spec/model_config.hpp"

#include <nlohmann/json.hpp>

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace eigenscope::spec {

/// Checked access to a config.json. A key that is absent or null gives the fallback; a value of the wrong kind throws
/// an InputError that names the file and the key.
class ConfigFile {
public:
    explicit ConfigFile(std::filesystem::path path);

    bool has(const char* key) const;
    /// Whether the key is present with the value null.
    bool is_null(const char* key) const;
    /// Whether the key holds anything but null, false, or an empty list or object.
    bool is_set(const char* key) const;
    /// Returns the nested object under the key, or an empty object if the key is absent.
    ConfigFile part(const char* key) const;
    bool flag(const char* key, bool fallback) const;
    int integer(const char* key, int fallback, int minimum = 1) const;
    /// Reads an integer, or the first of a list of integers.
    int first_integer(const char* key, int fallback) const;
    double number(const char* key, double fallback) const;
    /// Reads a probability below 1.
    double rate(const char* key, double fallback) const;
    std::string text(const char* key, std::string_view fallback) const;
    /// Reads a list of strings, or one string whose items are separated by |.
    std::vector<std::string> texts(const char* key) const;
    /// Reads the values of an object whose keys are "0", "1" and so on.
    std::vector<std::string> numbered_texts(const char* key) const;
    Activation activation(const char* key, std::string_view fallback) const;

    [[noreturn]] void refuse(std::string_view reason) const;

private:
    void expect(bool holds, const char* key, std::string_view expected) const;

    std::filesystem::path path_;
    nlohmann::json json_;
};

} // namespace eigenscope::spec
