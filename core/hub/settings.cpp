#include "core/hub/settings.hpp"

#include "core/base/files.hpp"
#include "core/base/strings.hpp"

#include <algorithm>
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

fs::path path_setting(std::initializer_list<const char*> names, const fs::path& fallback) {
    const auto value = first_set(names);
    const auto home = first_set({"HOME"});
    if (value && home && value->starts_with("~/")) {
        return fs::path(*home) / value->substr(2);
    }
    return fs::absolute(value ? fs::path(*value) : fallback);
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
