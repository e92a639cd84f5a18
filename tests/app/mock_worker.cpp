// Stands in for `eigenscope-engine work` on a GPU. It notes each order in the run's folder, and reports what a file
// "report" there says, once that appears: the peak in bytes, and 1 if the run was crowded out.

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
        std::ofstream(folder / "order") << std::getenv("CUDA_VISIBLE_DEVICES")
                                        << (order.shares_device ? " shared" : " alone");
        eigenscope::spec::WorkerReport report;
        while (!(std::ifstream(folder / "report") >> report.peak_bytes >> report.crowded_out)) {
            ::usleep(1000);
        }
        ::send(STDIN_FILENO, &report, sizeof report, 0);
    }
}
