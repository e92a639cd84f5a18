#include "core/launch/local/worker.hpp"

#include <sys/socket.h>
#include <sys/un.h>

#include <system_error>

namespace eigenscope::launch {

std::shared_ptr<Socket> try_lock_machine_wide(const std::string& name) {
    // A name that starts with a zero byte is in Linux's abstract namespace. Nothing listens there.
    sockaddr_un address{.sun_family = AF_UNIX};
    ("eigenscope-" + name).copy(address.sun_path + 1, sizeof address.sun_path - 1);
    auto lock = std::make_shared<Socket>(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
    if (::bind(lock->descriptor(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0) {
        return lock;
    }
    if (errno != EADDRINUSE) {
        throw std::system_error(errno, std::generic_category(), "cannot lock " + name);
    }
    return nullptr;
}

Worker::Worker(Command command) {
    auto [ours, theirs] = socket_pair(SOCK_SEQPACKET);
    channel_ = std::move(ours);
    command.channel = theirs->descriptor();
    process_.emplace(command);
}

void Worker::order(const std::string& run, spec::WorkerOrder order) {
    run.copy(order.run_id.data(), order.run_id.size() - 1);
    // A failure is ignored: if the worker has just ended, its exit is noticed later.
    ::send(channel_->descriptor(), &order, sizeof order, MSG_NOSIGNAL);
    run_ = run;
}

std::optional<spec::WorkerReport> Worker::take_report() {
    spec::WorkerReport report;
    if (!channel_ || ::recv(channel_->descriptor(), &report, sizeof report, MSG_DONTWAIT) != sizeof report) {
        return std::nullopt;
    }
    run_.clear();
    return report;
}

} // namespace eigenscope::launch
