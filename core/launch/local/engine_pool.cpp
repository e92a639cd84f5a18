#include "core/launch/local/engine_pool.hpp"

#include "core/base/error.hpp"
#include "core/base/strings.hpp"

#include <nlohmann/json.hpp>
#include <sched.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <numeric>
#include <sstream>

namespace eigenscope::launch {
namespace {

int usable_cores() {
    cpu_set_t cores;
    return ::sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

/// Counts within the GPUs that the user, or a cluster, has made visible.
std::string gpu_name(std::size_t index) {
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

Devices inspect_with_engine(const std::filesystem::path& engine, const std::vector<std::string>& arguments) {
    Command command{.program = engine, .arguments = arguments};
    command.arguments.insert(command.arguments.begin(), "inspect");
    const auto reply = capture(command);
    if (is_request_to_end(reply.exit.signal)) {
        throw Cancelled();
    }
    if (reply.exit.status == 2) {
        throw InputError("{}", last_line(reply.errors));
    }
    const auto found = nlohmann::json::parse(last_line(reply.output), nullptr, /*allow_exceptions=*/false);
    if (!reply.succeeded() || !found.is_object()) {
        throw std::runtime_error("the engine does not start: " + reply.complaint());
    }
    Devices devices{.unused_card = found.at("unused_card")};
    for (const auto& card : found.at("cards")) {
        devices.cards.push_back({card.at("uuid"), card.at("memory_bytes")});
    }
    return devices;
}

EnginePool::EnginePool(store::Workspace workspace, std::filesystem::path engine, std::vector<Card> cards,
                       std::optional<int> jobs)
    : workspace_(std::move(workspace)), engine_(std::move(engine)), cards_(std::move(cards)),
      cpu_jobs_(jobs.value_or(1)), room_(jobs) {}

EnginePool::~EnginePool() {
    for (Seat& seat : seats_) {
        seat.worker.process().send(SIGTERM);
        seat.worker.dismiss();
    }
    for (const Seat& seat : seats_) {
        seat.worker.process().wait();
    }
}

bool EnginePool::must_wait(const store::RunRecord& run) const {
    const auto& helper = run.configuration.task.bias_run;
    const auto status = helper.empty() ? store::Status::finished : workspace_.read_run(helper).status;
    return status == store::Status::queued || status == store::Status::running || status == store::Status::paused;
}

bool EnginePool::has(const std::string& id) const {
    return std::ranges::any_of(seats_, [&](const Seat& seat) { return seat.worker.run() == id; });
}

bool EnginePool::empty() const {
    return std::ranges::all_of(seats_, [](const Seat& seat) { return seat.worker.run().empty(); });
}

Command EnginePool::command_for(const store::RunRecord& run, int lock) const {
    return {.program = engine_,
            .arguments = {"work", "--", workspace_.path()},
            .log = workspace_.run(run.id).log_path(),
            .inherited = lock};
}

EnginePool::Seat* EnginePool::idle_seat(std::optional<std::size_t> card) {
    const auto found = std::ranges::find_if(seats_, [&](const Seat& seat) {
        return seat.card == card && seat.worker.run().empty() && !seat.worker.is_dismissed();
    });
    return found == seats_.end() ? nullptr : &*found;
}

EnginePool::Seat* EnginePool::seat_on_cpu(const store::RunRecord& run) {
    if (Seat* idle = idle_seat(std::nullopt)) {
        return idle;
    }
    for (int slot = 0; slot < cpu_jobs_; ++slot) {
        const auto name = fmt::format("{}-cpu{}", store::file_name_for(store::host_name()), slot);
        if (const auto lock = store::FileLock::try_acquire(workspace_.cache_folder() / "slots" / name)) {
            Command command = command_for(run, lock.descriptor());
            if (cpu_jobs_ > 1) {
                const auto threads = std::to_string(std::max(1, usable_cores() / cpu_jobs_));
                command.environment = {{"OMP_NUM_THREADS", threads}, {"MKL_NUM_THREADS", threads}};
            }
            return &seats_.emplace_back(Worker(command));
        }
    }
    return nullptr;
}

std::vector<std::string> EnginePool::sizes_on(std::size_t card) const {
    std::vector<std::string> sizes;
    for (const Seat& seat : seats_) {
        if (seat.card == card && !seat.worker.run().empty()) {
            sizes.push_back(seat.size);
        }
    }
    return sizes;
}

EnginePool::Seat* EnginePool::seat_on_card(const store::RunRecord& run) {
    std::vector<std::size_t> order(cards_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [this](std::size_t card) { return sizes_on(card).size(); });
    for (const std::size_t card : order) {
        if (!room_.admits(CardRoom::size_class(run), sizes_on(card), cards_[card].memory_bytes)) {
            continue;
        }
        if (Seat* idle = idle_seat(card)) {
            return idle;
        }
        const auto neighbour = std::ranges::find(seats_, card, &Seat::card);
        if (auto lock = neighbour != seats_.end() ? neighbour->card_lock : try_lock_machine_wide(cards_[card].uuid)) {
            Command command = command_for(run, lock->descriptor());
            command.environment["CUDA_VISIBLE_DEVICES"] = gpu_name(card);
            return &seats_.emplace_back(Worker(command), card, std::move(lock));
        }
    }
    return nullptr;
}

bool EnginePool::try_start(const store::RunRecord& run) {
    const bool on_card = !cards_.empty() && spec::choice_of(run.configuration.training, "device") != "cpu";
    Seat* seat = on_card ? seat_on_card(run) : seat_on_cpu(run);
    if (seat != nullptr) {
        seat->size = CardRoom::size_class(run);
        seat->worker.order(run.id, on_card && room_.may_share(seat->size));
    }
    return seat != nullptr;
}

void EnginePool::dismiss_idle() {
    for (Seat& seat : seats_) {
        if (seat.worker.run().empty()) {
            seat.worker.dismiss();
        }
    }
}

bool EnginePool::reap() {
    bool any = false;
    seats_.remove_if([&](Seat& seat) {
        // The exit comes first, since a report that was sent before it can still be read.
        const auto exit = seat.worker.process().poll();
        const auto report = seat.worker.take_report();
        if (report) {
            room_.record_peak(seat.size, report->peak_bytes);
            if (report->crowded_out && seat.card) {
                room_.record_crowding(sizes_on(*seat.card).size() + 1);
            }
            if (report->leaves) {
                seat.worker.dismiss();
            }
        }
        if (exit && exit->status != 0 && !seat.worker.run().empty()) {
            record_crash(workspace_, seat.worker.run(), *exit);
        }
        any = any || report || exit;
        return exit.has_value();
    });
    return any;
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
