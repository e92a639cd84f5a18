#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

namespace eigenscope::test {

struct HttpRequest {
    std::string method;
    std::string path;
    /// Empty where the header is absent.
    std::string authorization;
    std::string range;
};

struct HttpReply {
    int status = 200;
    std::map<std::string, std::string> headers;
    std::string body;
    /// Drops the connection after this many bytes of the body.
    std::size_t cut_after = std::string::npos;
};

/// The content, or the part of it that the request's range asks for.
HttpReply file_reply(const HttpRequest& request, const std::string& content);

/// An HTTP server on a free port of 127.0.0.1. The handler runs on the server's thread, one request at a time.
class LoopbackServer {
public:
    explicit LoopbackServer(std::function<HttpReply(const HttpRequest&)> handler);
    ~LoopbackServer();

    /// Returns "http://127.0.0.1:port".
    const std::string& url() const { return url_; }
    std::vector<HttpRequest> requests() const;

private:
    void answer(int connection);

    std::function<HttpReply(const HttpRequest&)> handler_;
    int socket_;
    std::string url_;
    mutable std::mutex mutex_;
    std::vector<HttpRequest> requests_;
    std::thread thread_;
};

/// Sets an environment variable, or unsets it if there is no value, for the lifetime of this object.
class ScopedVariable {
public:
    ScopedVariable(std::string name, const std::optional<std::string>& value);
    ~ScopedVariable();
    ScopedVariable(const ScopedVariable&) = delete;
    ScopedVariable& operator=(const ScopedVariable&) = delete;

    void set(const std::optional<std::string>& value) const;

private:
    std::string name_;
    std::optional<std::string> previous_;
};

} // namespace eigenscope::test
