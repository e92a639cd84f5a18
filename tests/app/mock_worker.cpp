// Stands in for `eigenscope-engine work` on a GPU. It notes each order in the run's folder, and reports what a file
// "report" there says, once that appears: the peak in bytes, the busy share and the number of a refusal.

#include "core/spec/worker_messages.hpp"

#include <sys/socket.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

int main(int argument_count, char** arguments) { // NOLINT(bugprone-exception-escape)
    const std::filesystem::path workspace = arguments[argument_count - 1];
    for (eigenscope::spec::WorkerOrder order; ::recv(STDIN_FILENO, &order, sizeof order, 0) == sizeof order;) {
        const auto folder = workspace / "runs" / order.run_id.data();
        std::ofstream(folder / "order") << std::getenv("CUDA_VISIBLE_DEVICES") << (order.may_put_back ? "" : " last")
                                        << (order.shares_device ? " shared" : " alone");
        eigenscope::spec::WorkerReport report;
        int refusal = 0;
        while (!(std::ifstream(folder / "report") >> report.peak_bytes >> report.busy_share >> refusal)) {
            ::usleep(1000);
        }
        std::filesystem::remove(folder / "report");
        report.refusal = static_cast<eigenscope::spec::Refusal>(refusal);
        report.leaves = refusal != 0;
        ::send(STDIN_FILENO, &report, sizeof report, 0);
    }
}
