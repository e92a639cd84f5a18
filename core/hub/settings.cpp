#include "core/hub/settings.hpp"

#include "core/base/files.hpp"
#include "core/base/strings.hpp"

#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>

namespace eigenscope::hub {

namespace fs = std::filesystem;

namespace {

/// The value of the first variable that is set and not empty.
std::optional<std::string> first_set(std::initializer_list<const char*> names) {
    for (const char* name : names) {
        if (const char* value = std::getenv(name); value != nullptr && *value != '\0') {
            return value;
        }
    }
    return std::nullopt;
}

bool switched_on(std::initializer_list<const char*> names) {
    const auto value = ascii_lower(first_set(names).value_or(""));
    return value == "1" || value == "on" || value == "yes" || value == "true";
}

/// Expands a leading ~ or ~user, as Python's `expanduser` does.
std::string with_home_expanded(const std::string& path) {
    if (!path.starts_with('~')) {
        return path;
    }
    const auto user = path.substr(1, path.find('/') - 1);
    auto home = user.empty() ? first_set({"HOME"}) : std::nullopt;
    if (!home) {
        passwd entry{};
        passwd* found = nullptr;
        std::array<char, 1 << 14> buffer{};
        user.empty() ? ::getpwuid_r(::getuid(), &entry, buffer.data(), buffer.size(), &found)
                     : ::getpwnam_r(user.c_str(), &entry, buffer.data(), buffer.size(), &found);
        home = found != nullptr ? found->pw_dir : '~' + user;
    }
    return *home + path.substr(1 + user.size());
}

/// Expands $NAME and ${NAME}, as Python's `expandvars` does. Variables that are not set stay as written.
std::string with_variables_expanded(std::string_view path) {
    constexpr std::string_view name_letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_";
    std::string result;
    for (auto dollar = path.find('$'); dollar != std::string_view::npos; dollar = path.find('$')) {
        result += path.substr(0, dollar);
        path.remove_prefix(dollar);
        const bool braced = path.starts_with("${") && path.find('}') != std::string_view::npos;
        const auto word = path.substr(0, braced ? path.find('}') + 1 : path.find_first_not_of(name_letters, 1));
        const char* value = std::getenv(std::string(braced ? word.substr(2, word.size() - 3) : word.substr(1)).c_str());
        result += value != nullptr ? value : word;
        path.remove_prefix(word.size());
    }
    return result.append(path);
}

fs::path path_setting(std::initializer_list<const char*> names, const fs::path& fallback) {
    const auto path = with_variables_expanded(with_home_expanded(first_set(names).value_or(fallback)));
    return fs::absolute(path.empty() ? "." : path);
}

long seconds_setting(const char* name, long fallback) {
    // libcurl rejects a timeout whose milliseconds overflow an int.
    constexpr double one_day = 86400;
    const auto seconds = parse_number(first_set({name}).value_or(""));
    return seconds && *seconds > 0 ? std::lround(std::clamp(*seconds, 1.0, one_day)) : fallback;
}

std::string stored_token(const fs::path& home) {
    if (switched_on({"HF_HUB_DISABLE_IMPLICIT_TOKEN"})) {
        return {};
    }
    auto token = first_set({"HF_TOKEN", "HUGGING_FACE_HUB_TOKEN"});
    std::error_code absent;
    if (const auto file = path_setting({"HF_TOKEN_PATH"}, home / "token");
        !token && fs::is_regular_file(file, absent)) {
        token = read_file(file);
    }
    return std::string(trimmed(token.value_or("")));
}

} // namespace

Settings settings_from_environment() {
    const auto home = path_setting({"HF_HOME"}, user_cache_folder() / "huggingface");
    Settings settings;
    settings.cache = path_setting({"HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE"}, home / "hub");
    settings.endpoint = first_set({"HF_ENDPOINT"}).value_or("https://huggingface.co");
    settings.endpoint.erase(settings.endpoint.find_last_not_of('/') + 1);
    settings.offline = switched_on({"HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE"});
    settings.metadata_timeout = seconds_setting("HF_HUB_ETAG_TIMEOUT", settings.metadata_timeout);
    settings.connection = {
        .token = stored_token(home),
        .token_origin = settings.endpoint,
        .timeout = seconds_setting("HF_HUB_DOWNLOAD_TIMEOUT", settings.connection.timeout),
        .certificates = first_set({"REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE"}).value_or(""),
    };
    return settings;
}

} // namespace eigenscope::hub
