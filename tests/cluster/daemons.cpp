#include "tests/cluster/daemons.hpp"

#include "core/base/files.hpp"

#include <netinet/in.h>
#include <unistd.h>

#include <algorithm>

namespace eigenscope::test {

namespace fs = std::filesystem;

Variable::Variable(std::string name, const std::string& value) : name_(std::move(name)) {
    if (const char* earlier = std::getenv(name_.c_str())) {
        earlier_ = earlier;
    }
    ::setenv(name_.c_str(), value.c_str(), 1);
}

Variable::~Variable() {
    earlier_ ? ::setenv(name_.c_str(), earlier_->c_str(), 1) : ::unsetenv(name_.c_str());
}

std::optional<fs::path> find_daemon(const std::string& name) {
    const auto usual = fs::path("/usr/sbin") / name;
    return fs::exists(usual) ? usual : find_program(name);
}

std::vector<int> free_ports(std::size_t count) {
    std::vector<int> ports;
    std::vector<int> sockets;
    while (ports.size() < count) {
        sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
        socklen_t size = sizeof address;
        auto* any_address = reinterpret_cast<sockaddr*>(&address);
        const int socket = sockets.emplace_back(::socket(AF_INET, SOCK_STREAM, 0));
        if (socket < 0 || ::bind(socket, any_address, size) != 0 || ::getsockname(socket, any_address, &size) != 0) {
            throw_system_error("find", "a free port");
        }
        ports.push_back(ntohs(address.sin_port));
    }
    std::ranges::for_each(sockets, ::close);
    return ports;
}

} // namespace eigenscope::test
