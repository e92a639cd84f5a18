#pragma once

#include "core/hub/download.hpp"

namespace eigenscope::hub {

/// The settings that Hugging Face's own clients read, so that all share one cache and one login.
struct Settings {
    std::filesystem::path cache;
    /// The hub's URL, without a trailing slash.
    std::string endpoint;
    bool offline = false;
    Connection connection;
    /// Seconds to wait for a file's metadata, after which the cache is used.
    long metadata_timeout = 10;
};

/// Reads the HF_* variables, and the certificates of REQUESTS_CA_BUNDLE, CURL_CA_BUNDLE or SSL_CERT_FILE.
Settings settings_from_environment();

} // namespace eigenscope::hub
