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

/// Two that are joined to each other. `type` is SOCK_STREAM or SOCK_SEQPACKET.
std::pair<std::unique_ptr<Socket>, std::unique_ptr<Socket>> socket_pair(int type);

/// Lines of text, both ways over a stream socket.
class LineChannel {
public:
    explicit LineChannel(std::unique_ptr<Socket> socket) : socket_(std::move(socket)) {}

    /// If the other end is gone, `receive` finds that.
    void send(const std::string& line) const;
    /// Nothing if the other end closes, or is silent for so long.
    std::optional<std::string> receive(std::chrono::milliseconds patience);
    bool is_closed() const { return closed_; }

private:
    std::unique_ptr<Socket> socket_;
    std::string received_;
    bool closed_ = false;
};

} // namespace eigenscope
