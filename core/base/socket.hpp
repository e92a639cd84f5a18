#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <utility>

namespace eigenscope {

/// A socket that is closed with this object, and not inherited unless a Command names it.
class Socket {
public:
    explicit Socket(int descriptor);
    ~Socket();
    Socket(const Socket&) = delete;
    Socket& operator=(const Socket&) = delete;

    int descriptor() const { return descriptor_; }

private:
    int descriptor_;
};

/// Returns two connected sockets. `type` is SOCK_STREAM or SOCK_SEQPACKET.
std::pair<std::unique_ptr<Socket>, std::unique_ptr<Socket>> socket_pair(int type);

/// Sends and receives lines of text over a stream socket.
class LineChannel {
public:
    explicit LineChannel(std::unique_ptr<Socket> socket) : socket_(std::move(socket)) {}

    /// Ignores a failure to send, since `receive` detects that the other end has closed.
    void send(const std::string& line) const;
    /// Returns nothing if the other end closes, or sends nothing within `patience`.
    std::optional<std::string> receive(std::chrono::milliseconds patience);
    bool is_closed() const { return closed_; }

private:
    std::unique_ptr<Socket> socket_;
    std::string received_;
    bool closed_ = false;
};

} // namespace eigenscope
