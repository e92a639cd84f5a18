#include "core/launch/local/engine_pool.hpp"

#include "core/base/error.hpp"
#include "core/base/strings.hpp"

#include <sched.h>

#include <csignal>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <sstream>

namespace eigenscope::launch {
namespace {

int usable_cores() {
    cpu_set_t cores;
    return ::sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

/// Counts within the GPUs that the user, or a cluster, has made visible.
std::string gpu_name(int index) {
    const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
    return visible != nullptr ? split(visible, ',').at(index) : std::to_string(index);
}

bool is_request_to_end(int signal) {
    return signal == SIGTERM || signal == SIGINT || signal == SIGHUP;
}

std::string logged_cause(const store::RunFolder& folder, int status) {
    std::ostringstream log;
    log << std::ifstream(folder.log_path()).rdbuf();
    const auto cause = last_line(log.str());
    return cause.empty()
               ? fmt::format("the engine ended with status {} and could write no cause; the disk may be full", status)
               : cause;
}

} // namespace

int inspect_with_engine(const std::filesystem::path& engine, const std::vector<std::string>& arguments) {
    Command command{.program = engine, .arguments = arguments};
    command.arguments.insert(command.arguments.begin(), "inspect");
    const auto reply = capture(command);
    if (is_request_to_end(reply.exit.signal)) {
        throw Cancelled();
    }
    if (reply.exit.status == 2) {
        throw InputError("{}", last_line(reply.errors));
    }
    const auto gpus = parse_integer(last_line(reply.output));
    if (!reply.succeeded() || !gpus) {
        throw std::runtime_error("the engine does not start: " + reply.complaint());
    }
    return static_cast<int>(*gpus);
}

EnginePool::EnginePool(store::Workspace workspace, std::filesystem::path engine, Capacity capacity)
    : workspace_(std::move(workspace)), engine_(std::move(engine)), capacity_(capacity) {}

EnginePool::~EnginePool() {
    for (const auto& [id, process] : engines_) {
        process.send(SIGTERM);
    }
    for (const auto& [id, process] : engines_) {
        process.wait();
    }
}

bool EnginePool::must_wait(const store::RunRecord& run) const {
    const auto& helper = run.configuration.task.bias_run;
    const auto status = helper.empty() ? store::Status::finished : workspace_.read_run(helper).status;
    return status == store::Status::queued || status == store::Status::running || status == store::Status::paused;
}

bool EnginePool::try_start(const store::RunRecord& run) {
    const bool on_gpu = capacity_.gpus > 0 && spec::choice_of(run.configuration.training, "device") != "cpu";
    for (int slot = 0; slot < (on_gpu ? capacity_.gpus : capacity_.cpu_jobs); ++slot) {
        const auto name =
            fmt::format("{}-{}{}", store::file_name_for(store::host_name()), on_gpu ? "gpu" : "cpu", slot);
        const auto lock = store::FileLock::try_acquire(workspace_.cache_folder() / "slots" / name);
        if (!lock) {
            continue;
        }
        const auto folder = workspace_.run(run.id);
        Command command{.program = engine_,
                        .arguments = {"train", folder.path()},
                        .log = folder.log_path(),
                        .inherited = lock.descriptor()};
        if (on_gpu) {
            command.environment["CUDA_VISIBLE_DEVICES"] = gpu_name(slot);
        } else if (capacity_.cpu_jobs > 1) {
            const auto threads = std::to_string(std::max(1, usable_cores() / capacity_.cpu_jobs));
            command.environment = {{"OMP_NUM_THREADS", threads}, {"MKL_NUM_THREADS", threads}};
        }
        engines_.emplace(run.id, command);
        return true;
    }
    return false;
}

bool EnginePool::reap() {
    return std::erase_if(engines_, [this](const auto& engine) {
               const auto exit = engine.second.poll();
               if (exit && exit->status != 0) {
                   record_crash(workspace_, engine.first, *exit);
               }
               return exit.has_value();
           }) > 0;
}

void record_crash(const store::Workspace& workspace, const std::string& id, Exit exit) {
    const auto folder = workspace.run(id);
    const auto lock = folder.try_lock();
    const auto status = workspace.read_run(id).status;
    if (!lock || (status != store::Status::queued && status != store::Status::running)) {
        return;
    }
    auto run = folder.read(lock);
    const bool ended_from_outside = exit.signal == SIGKILL || is_request_to_end(exit.signal);
    run.status = ended_from_outside ? store::Status::interrupted : store::Status::error;
    run.error = exit.signal == SIGKILL ? "the engine was killed, perhaps for lack of memory"
                : exit.signal != 0     ? fmt::format("the engine ended on a signal: {}", ::strsignal(exit.signal))
                                       : logged_cause(folder, exit.status);
    folder.write(run);
}

} // namespace eigenscope::launch
