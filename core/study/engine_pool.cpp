#include "core/study/engine_pool.hpp"

#include "core/base/error.hpp"
#include "core/base/strings.hpp"

#include <sched.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <cstring>

namespace eigenscope::study {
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

std::string last_line(const std::string& output) {
    const auto line = split(trimmed(output), '\n').back();
    constexpr std::string_view prefix = "eigenscope: ";
    return line.starts_with(prefix) ? line.substr(prefix.size()) : line;
}

} // namespace

int inspect_with_engine(const std::filesystem::path& engine, const std::vector<std::string>& arguments) {
    std::string log = std::filesystem::temp_directory_path() / "eigenscope-XXXXXX";
    ::close(::mkstemp(log.data()));
    Command command{.program = engine, .arguments = arguments, .log = log};
    command.arguments.insert(command.arguments.begin(), "inspect");
    const auto exit = Process(command).wait();
    const auto answer = last_line(read_file(log));
    std::filesystem::remove(log);
    if (exit.status == 2) {
        throw InputError("{}", answer);
    }
    if (exit.status != 0 || !parse_integer(answer)) {
        throw std::runtime_error("the engine does not start: " +
                                 (exit.signal != 0 ? ::strsignal(exit.signal) : answer));
    }
    return static_cast<int>(*parse_integer(answer));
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
                   record_crash(engine.first, *exit);
               }
               return exit.has_value();
           }) > 0;
}

void EnginePool::record_crash(const std::string& id, Exit exit) const {
    const auto folder = workspace_.run(id);
    const auto lock = folder.try_lock();
    const auto status = workspace_.read_run(id).status;
    if (!lock || (status != store::Status::queued && status != store::Status::running)) {
        return;
    }
    auto run = folder.read(lock);
    const bool ended_from_outside = exit.signal == SIGKILL || exit.signal == SIGTERM || exit.signal == SIGINT;
    run.status = ended_from_outside ? store::Status::interrupted : store::Status::error;
    run.error = exit.signal == SIGKILL ? "the engine was killed, perhaps for lack of memory"
                : exit.signal != 0     ? fmt::format("the engine ended on a signal: {}", ::strsignal(exit.signal))
                                       : last_line(read_file(folder.log_path()));
    folder.write(run);
}

} // namespace eigenscope::study
