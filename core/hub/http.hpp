#pragma once

#include "core/hub/download.hpp"

#include <map>

// Requests for one address. None follows a redirect, so that each hop decides anew whether it gets the token. Each is
// made again when the server asks for a wait, and without the token when the server refuses that.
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
    /// Seconds for which the server asks to be left alone; 0 if it does not say.
    long retry_after = 0;
    /// Whether it is the answer to a request without the token, which the server had refused.
    bool token_refused = false;

    /// Empty if absent.
    std::string header(const std::string& name) const;
    bool succeeded() const { return status == 200 || status == 206; }
    /// Whether the same request may succeed later.
    bool transient() const { return status >= 500 || status == 429 || status == 408; }
    /// For a message: "429 (the server's own words) and asks for a wait of 12 min 00 s".
    std::string text() const;
};

/// Receives the body of a successful response, piece by piece.
using BodySink = std::function<void(const Response& response, std::string_view bytes)>;

Response http_head(const std::string& url, const Connection& connection, const Progress& progress);

/// Asks for the bytes from `offset` on. A server may ignore that and answer 200 with all of them.
Response http_get(const std::string& url, std::uint64_t offset, const Connection& connection, const Progress& progress,
                  const BodySink& sink);

/// "scheme://host:port", or empty for a malformed address.
std::string origin_of(const std::string& url);

std::string percent_encoded(std::string_view text);

} // namespace eigenscope::hub
