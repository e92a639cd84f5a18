#pragma once

#include "core/base/progress.hpp"

#include <filesystem>
#include <string>

namespace eigenscope::hub {

struct RemoteFile {
    std::string url;
    /// The size in bytes; 0 if unknown.
    std::uint64_t size = 0;
    /// SHA-256 (64 digits) or git blob id (40); empty if the publisher states none.
    std::string checksum;

    /// The last segment of the URL.
    std::string name() const;
};

/// How requests are made.
struct Connection {
    /// The bearer token, which is sent only to the scheme, host and port of `token_origin`.
    std::string token;
    std::string token_origin;
    /// Seconds to wait for a connection, and for a silent server.
    long timeout = 10;
    /// A file of trusted certificates; empty for the system's.
    std::string certificates;
    /// Seconds to wait in all for a server that limits requests. The hub counts them in windows of five minutes.
    long patience = 330;
};

/// Fetches `file` unless `target` exists, resuming any partial download. `target` appears only once its size and
/// checksum are right. Processes that want the same file take turns on `lock`. Throws InputError.
void download(const RemoteFile& file, const std::filesystem::path& target, const std::filesystem::path& lock,
              const Connection& connection, const Progress& progress = {});

} // namespace eigenscope::hub
