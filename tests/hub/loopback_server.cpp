#include "tests/hub/loopback_server.hpp"

#include "core/base/strings.hpp"

#include <fmt/format.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <stdexcept>

namespace eigenscope::test {

namespace {

HttpRequest receive_request(int connection) {
    std::string head;
    std::array<char, 4096> buffer{};
    while (!head.ends_with("\r\n\r\n")) {
        const auto count = ::read(connection, buffer.data(), buffer.size());
        if (count <= 0) {
            return {};
        }
        head.append(buffer.data(), count);
    }
    const auto words = split(head, ' ');
    const auto header = [&](const std::string& name) {
        const auto start = head.find("\r\n" + name + ": ");
        const auto rest = start == std::string::npos ? "" : head.substr(start + name.size() + 4);
        return rest.substr(0, rest.find('\r'));
    };
    return {.method = words[0], .path = words[1], .authorization = header("Authorization"), .range = header("Range")};
}

} // namespace

HttpReply file_reply(const HttpRequest& request, const std::string& content) {
    if (request.range.empty()) {
        return {.body = content};
    }
    const auto start = std::stoul(request.range.substr(std::string_view("bytes=").size()));
    if (start >= content.size()) {
        return {.status = 416};
    }
    return {.status = 206,
            .headers = {{"Content-Range", fmt::format("bytes {}-{}/{}", start, content.size() - 1, content.size())}},
            .body = content.substr(start)};
}

LoopbackServer::LoopbackServer(std::function<HttpReply(const HttpRequest&)> handler)
    : handler_(std::move(handler)), socket_(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    if (::bind(socket_, generic, size) != 0 || ::listen(socket_, 16) != 0 ||
        ::getsockname(socket_, generic, &size) != 0) {
        throw std::runtime_error("cannot listen on the loopback interface");
    }
    url_ = fmt::format("http://127.0.0.1:{}", ntohs(address.sin_port));
    thread_ = std::thread([this] {
        for (int connection = 0; (connection = ::accept(socket_, nullptr, nullptr)) >= 0; ::close(connection)) {
            answer(connection);
        }
    });
}

LoopbackServer::~LoopbackServer() {
    ::shutdown(socket_, SHUT_RDWR);
    thread_.join();
    ::close(socket_);
}

std::vector<HttpRequest> LoopbackServer::requests() const {
    const std::scoped_lock lock(mutex_);
    return requests_;
}

void LoopbackServer::answer(int connection) {
    const auto request = receive_request(connection);
    if (request.method.empty()) {
        return;
    }
    const std::scoped_lock lock(mutex_);
    requests_.push_back(request);
    const auto reply = handler_(request);
    auto text = fmt::format("HTTP/1.1 {} Status\r\nConnection: close\r\nContent-Length: {}\r\n", reply.status,
                            reply.body.size());
    for (const auto& [name, value] : reply.headers) {
        text += fmt::format("{}: {}\r\n", name, value);
    }
    text += "\r\n" + (request.method == "HEAD" ? "" : reply.body.substr(0, reply.cut_after));
    ::send(connection, text.data(), text.size(), MSG_NOSIGNAL);
}

ScopedVariable::ScopedVariable(std::string name, const std::optional<std::string>& value) : name_(std::move(name)) {
    if (const char* previous = std::getenv(name_.c_str())) {
        previous_ = previous;
    }
    set(value);
}

ScopedVariable::~ScopedVariable() {
    set(previous_);
}

void ScopedVariable::set(const std::optional<std::string>& value) const {
    if (value) {
        ::setenv(name_.c_str(), value->c_str(), 1);
    } else {
        ::unsetenv(name_.c_str());
    }
}

} // namespace eigenscope::test
