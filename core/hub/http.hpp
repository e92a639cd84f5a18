#pragma once

#include "core/hub/download.hpp"

#include <map>

// Single requests. None follows a redirect, so that each hop decides anew whether it gets the token.
namespace eigenscope::hub {

/// The server could not be reached, or the transfer broke off.
class NetworkError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

constexpr int max_redirects = 10;

struct Response {
    long status = 0;
    /// By lower-case name.
    std::map<std::string, std::string> headers;
    /// The absolute address of a redirect.
    std::string location;

    /// Empty if absent.
    std::string header(const std::string& name) const;
    bool succeeded() const { return status == 200 || status == 206; }
    /// Whether the same request may succeed later.
    bool transient() const { return status >= 500 || status == 429 || status == 408; }
};

/// Receives the body of a successful response, piece by piece.
using BodySink = std::function<void(const Response& response, std::string_view bytes)>;

Response http_head(const std::string& url, const Connection& connection, const std::stop_token& stop);

/// Asks for the bytes from `offset` on. A server may ignore that and answer 200 with all of them.
Response http_get(const std::string& url, std::uint64_t offset, const Connection& connection,
                  const std::stop_token& stop, const BodySink& sink);

/// "scheme://host:port", or empty for a malformed address.
std::string origin_of(const std::string& url);

std::string percent_encoded(std::string_view text);

} // namespace eigenscope::hub
