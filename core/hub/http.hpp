#pragma once

#include "core/hub/download.hpp"

#include <map>

// HTTP requests for a single URL. Redirects are not followed, so that each hop is checked before it gets the token. A
// request is repeated when the server asks for a wait, and without the token when the server refuses the token.
namespace eigenscope::hub {

/// The server could not be reached, or the transfer broke off.
class NetworkError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

constexpr int max_redirects = 10;

struct Response {
    long status = 0;
    /// The headers, keyed by lower-case name.
    std::map<std::string, std::string> headers;
    /// The absolute address of a redirect.
    std::string location;
    /// The number of seconds that the server asks the client to wait; 0 if it does not say.
    long retry_after = 0;
    /// Whether the server refused the token, so that this response is to a request without it.
    bool token_refused = false;

    /// Returns an empty string if the header is absent.
    std::string header(const std::string& name) const;
    bool succeeded() const { return status == 200 || status == 206; }
    /// Whether the same request may succeed later.
    bool transient() const { return status >= 500 || status == 429 || status == 408; }
    /// Describes the response for a message, as in "429 (the server's own words) and asks for a wait of 12 min 00 s".
    std::string text() const;
};

/// Receives the body of a successful response, piece by piece.
using BodySink = std::function<void(const Response& response, std::string_view bytes)>;

Response http_head(const std::string& url, const Connection& connection, const Progress& progress);

/// Asks for the bytes from `offset` on. A server may ignore that and answer 200 with all of them.
Response http_get(const std::string& url, std::uint64_t offset, const Connection& connection, const Progress& progress,
                  const BodySink& sink);

/// Returns "scheme://host:port", or an empty string for a malformed URL.
std::string origin_of(const std::string& url);

std::string percent_encoded(std::string_view text);

} // namespace eigenscope::hub
