#include "core/run/worker/worker.hpp"

#include "core/run/worker/execute.hpp"
#include "core/spec/worker_messages.hpp"
#include "core/store/workspace.hpp"
#include "core/train/devices.hpp"

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

namespace eigenscope::run {
namespace {

/// Redirects standard output and error, so that libraries' messages also reach the current run's log.
void print_to(const std::filesystem::path& log) {
    const FileHandle file(log, O_WRONLY | O_CREAT | O_APPEND);
    std::fflush(nullptr);
    ::dup2(file.descriptor(), STDOUT_FILENO);
    ::dup2(file.descriptor(), STDERR_FILENO);
}

} // namespace

void work(const std::filesystem::path& workspace_folder, int socket, const std::stop_token& stop) {
    const auto workspace = store::Workspace::open(workspace_folder);
    // Ends the wait for an order, but an order that was already sent can still be read.
    const std::stop_callback wake(stop, [socket] { ::shutdown(socket, SHUT_RD); });
    WorkerCache worker_cache;
    spec::WorkerOrder order;
    for (spec::WorkerReport report; !report.leaves && ::recv(socket, &order, sizeof order, 0) == sizeof order;) {
        const auto folder = workspace.run(order.run_id.data());
        print_to(folder.log_path());
        train::share_device(order.shares_device);
        const auto [status, refusal, busy_share] = execute(folder.path(), worker_cache, stop, order.may_put_back);
        // After an error, a GPU may refuse every later call of this process.
        report = {.refusal = refusal,
                  .leaves = stop.stop_requested() || status == store::Status::error || refusal != spec::Refusal::none,
                  .peak_bytes = status == store::Status::finished ? train::peak_device_memory() : 0,
                  .busy_share = busy_share};
        // A kept training holds on to its memory, since the next seed would only allocate it again.
        if (!report.leaves && !worker_cache.on_device().has_training()) {
            train::release_device_memory();
        }
        ::send(socket, &report, sizeof report, MSG_NOSIGNAL);
    }
}

} // namespace eigenscope::run
