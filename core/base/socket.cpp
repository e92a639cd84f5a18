#include "core/base/socket.hpp"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <system_error>

namespace eigenscope {

Socket::Socket(int descriptor) : descriptor_(descriptor) {
    if (descriptor < 0) {
        throw std::system_error(errno, std::generic_category(), "cannot open a socket");
    }
}

Socket::~Socket() {
    ::close(descriptor_);
}

std::pair<std::unique_ptr<Socket>, std::unique_ptr<Socket>> socket_pair(int type) {
    std::array ends{-1, -1};
    ::socketpair(AF_UNIX, type | SOCK_CLOEXEC, 0, ends.data());
    return {std::make_unique<Socket>(ends[0]), std::make_unique<Socket>(ends[1])};
}

void LineChannel::send(const std::string& line) const {
    const auto whole = line + '\n';
    for (std::string_view rest = whole; !rest.empty();) {
        if (const auto sent = ::send(socket_->descriptor(), rest.data(), rest.size(), MSG_NOSIGNAL); sent >= 0) {
            rest.remove_prefix(sent);
        } else if (errno != EINTR) {
            return;
        }
    }
}

std::optional<std::string> LineChannel::receive(std::chrono::milliseconds patience) {
    std::array<char, 1 << 16> buffer{};
    auto end = received_.find('\n');
    for (; end == std::string::npos; end = received_.find('\n')) {
        pollfd waiting{.fd = socket_->descriptor(), .events = POLLIN};
        if (closed_ || ::poll(&waiting, 1, static_cast<int>(patience.count())) <= 0) {
            return std::nullopt;
        }
        const auto count = ::recv(waiting.fd, buffer.data(), buffer.size(), 0);
        closed_ = count <= 0;
        received_.append(buffer.data(), closed_ ? 0 : count);
    }
    auto line = received_.substr(0, end);
    received_.erase(0, end + 1);
    return line;
}

} // namespace eigenscope
