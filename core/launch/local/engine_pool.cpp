#include "core/launch/local/engine_pool.hpp"

#include "core/base/error.hpp"
#include "core/base/gpu_memory.hpp"
#include "core/base/strings.hpp"

#include <sched.h>

#include <algorithm>
#include <cmath>
#include <csignal>
#include <cstdlib>
#include <numeric>

namespace eigenscope::launch {
namespace {

int usable_cores() {
    cpu_set_t cores;
    return ::sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

/// `index` counts among the GPUs that the user, or a cluster, has made visible.
std::string gpu_name(std::size_t index) {
    const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
    return visible != nullptr ? split(visible, ',').at(index) : std::to_string(index);
}

/// Whether the two runs differ only in their seed and in how their results are evaluated.
bool train_alike(const store::RunPlan& one, const store::RunPlan& other) {
    const auto training_of = [](const store::RunPlan& run) {
        const auto& own = run.configuration;
        return std::tie(run.method, own.model.hash, own.task.train, own.parameters, own.with, own.training);
    };
    return training_of(one) == training_of(other);
}

} // namespace

EnginePool::EnginePool(store::Workspace workspace, std::filesystem::path engine, const std::vector<Card>& cards,
                       PoolOptions options)
    : workspace_(std::move(workspace)), engine_(std::move(engine)), options_(std::move(options)), room_(options_.jobs) {
    std::ranges::transform(cards, std::back_inserter(cards_), [](const Card& card) { return WatchedCard{card}; });
}

EnginePool::~EnginePool() {
    for (Slot& slot : slots_) {
        slot.worker.process().send(SIGTERM);
        slot.worker.dismiss();
    }
    for (const Slot& slot : slots_) {
        slot.worker.process().wait();
    }
}

bool EnginePool::must_wait(const store::RunRecord& run) const {
    const auto& helper = run.configuration.task.bias_run;
    const auto status = helper.empty() ? store::Status::finished : workspace_.read_run(helper).status;
    return status == store::Status::queued || status == store::Status::running || status == store::Status::paused;
}

bool EnginePool::has(const std::string& id) const {
    return std::ranges::any_of(slots_, [&](const Slot& slot) { return slot.worker.run() == id; });
}

bool EnginePool::empty() const {
    return std::ranges::all_of(slots_, [](const Slot& slot) { return slot.worker.run().empty(); });
}

Command EnginePool::command_for(const store::RunRecord& run, int lock) const {
    return {.program = engine_,
            .arguments = {"work", "--", workspace_.path()},
            .log = workspace_.run(run.id).log_path(),
            .inherited = lock};
}

EnginePool::Slot* EnginePool::idle_slot(std::optional<std::size_t> card) {
    const auto found = std::ranges::find_if(slots_, [&](const Slot& slot) {
        return slot.card == card && slot.worker.run().empty() && !slot.worker.is_dismissed();
    });
    return found == slots_.end() ? nullptr : &*found;
}

EnginePool::Slot* EnginePool::slot_on_cpu(const store::RunRecord& run) {
    if (Slot* idle = idle_slot(std::nullopt)) {
        return idle;
    }
    const int jobs = options_.jobs.value_or(1);
    for (int slot = 0; slot < jobs; ++slot) {
        const auto name = fmt::format("{}-cpu{}", store::file_name_for(store::host_name()), slot);
        if (const auto lock = store::FileLock::try_acquire(workspace_.cache_folder() / "slots" / name)) {
            Command command = command_for(run, lock.descriptor());
            if (jobs > 1) {
                const auto threads = std::to_string(std::max(1, usable_cores() / jobs));
                command.environment = {{"OMP_NUM_THREADS", threads}, {"MKL_NUM_THREADS", threads}};
            }
            return &slots_.emplace_back(Worker(command));
        }
    }
    return nullptr;
}

std::vector<std::string> EnginePool::sizes_on(std::size_t card) const {
    std::vector<std::string> sizes;
    for (const Slot& slot : slots_) {
        if (slot.card == card && !slot.worker.run().empty()) {
            sizes.push_back(CardRoom::size_class(slot.plan));
        }
    }
    return sizes;
}

bool EnginePool::admits(std::size_t card, const store::RunRecord& run) const {
    constexpr int most_doublings = 5;
    const auto& own = cards_[card];
    const bool rests =
        own.refusals > 0 &&
        own.since_refusal.seconds() < std::ldexp(options_.rest_seconds, std::min(own.refusals - 1, most_doublings));
    const auto was_refused = [&](const Slot& slot) { return slot.card == card && slot.refusal != spec::Refusal::none; };
    if (rests || own.mode == spec::ComputeMode::prohibited || std::ranges::any_of(slots_, was_refused)) {
        return false;
    }
    const auto is_larger = [&](const Card& other) {
        return other.mode != spec::ComputeMode::prohibited && other.memory_bytes > own.memory_bytes;
    };
    const auto size = CardRoom::size_class(run);
    return room_.admits(size, sizes_on(card), own) &&
           !(room_.is_last_try(size, own) && std::ranges::any_of(cards_, is_larger));
}

EnginePool::Slot* EnginePool::slot_on_card(const store::RunRecord& run) {
    if (std::ranges::count(cards_, spec::ComputeMode::prohibited, &Card::mode) == std::ssize(cards_)) {
        throw InputError(
            R"(every GPU is in the compute mode Prohibited; ask the administrator, or use device = "cpu")");
    }
    std::vector<std::size_t> order(cards_.size());
    std::iota(order.begin(), order.end(), 0);
    for (const std::size_t card : order) {
        if (std::ranges::count(slots_, card, &Slot::card) == 0) {
            cards_[card].free_bytes = free_gpu_memory(cards_[card].uuid).value_or(cards_[card].memory_bytes);
        }
    }
    std::ranges::stable_sort(order, {}, [this](std::size_t card) {
        return std::pair(sizes_on(card).size(), -static_cast<std::int64_t>(cards_[card].free_bytes));
    });
    waits_for_others_ = true;
    for (const std::size_t card : order) {
        if (!admits(card, run)) {
            continue;
        }
        waits_for_others_ = false;
        if (Slot* idle = idle_slot(card)) {
            return idle;
        }
        const auto neighbour = std::ranges::find(slots_, card, &Slot::card);
        if (neighbour != slots_.end() && cards_[card].mode == spec::ComputeMode::exclusive) {
            continue;
        }
        if (auto lock = neighbour != slots_.end() ? neighbour->card_lock : try_lock_machine_wide(cards_[card].uuid)) {
            Command command = command_for(run, lock->descriptor());
            command.environment["CUDA_VISIBLE_DEVICES"] = gpu_name(card);
            return &slots_.emplace_back(Worker(command), card, std::move(lock));
        }
    }
    return nullptr;
}

void EnginePool::order(Slot& slot, const store::RunRecord& run) {
    slot.plan = run;
    slot.clock = {};
    const auto size = CardRoom::size_class(run);
    slot.worker.order(run.id, {.shares_device = slot.card && room_.may_share(size, cards_[*slot.card]),
                               .may_put_back = slot.card && !room_.is_last_try(size, cards_[*slot.card])});
}

bool EnginePool::try_start(const store::RunRecord& run) {
    const bool on_card = !cards_.empty() && spec::choice_of(run.configuration.training, "device") != "cpu";
    waits_for_others_ = false;
    Slot* slot = on_card ? slot_on_card(run) : slot_on_cpu(run);
    if (slot != nullptr) {
        order(*slot, run);
    }
    return slot != nullptr;
}

bool EnginePool::try_repeat(const store::RunRecord& run) {
    // CUDA graphs take a second or two to capture. A longer run keeps its turn, so that every method has a result
    // early.
    constexpr double short_seconds = 20;
    const auto slot = std::ranges::find_if(slots_, [&](const Slot& own) {
        return own.card && own.worker.run().empty() && !own.worker.is_dismissed() &&
               own.clock.seconds() < short_seconds && train_alike(own.plan, run) && !has(run.id) && !must_wait(run) &&
               admits(*own.card, run);
    });
    if (slot != slots_.end()) {
        order(*slot, run);
    }
    return slot != slots_.end();
}

std::string EnginePool::waiting_text() const {
    return waits_for_others_ ? "Waiting for a GPU that other programs leave room on" : "Waiting for a free slot";
}

void EnginePool::dismiss_idle() {
    for (Slot& slot : slots_) {
        if (slot.worker.run().empty()) {
            slot.worker.dismiss();
        }
    }
}

void EnginePool::record_report(Slot& slot, const spec::WorkerReport& report) {
    room_.record_end(CardRoom::size_class(slot.plan), report);
    if (report.leaves) {
        slot.worker.dismiss();
    }
    if (!slot.card) {
        return;
    }
    if (report.refusal == spec::Refusal::no_memory && !sizes_on(*slot.card).empty()) {
        room_.record_crowding(sizes_on(*slot.card).size() + 1);
    } else if (report.refusal != spec::Refusal::none) {
        slot.refusal = report.refusal;
    } else {
        cards_[*slot.card].refusals = 0;
    }
}

void EnginePool::record_refusal(const Slot& slot) {
    auto& card = cards_[*slot.card];
    card.since_refusal = {};
    std::string cause = "another program has it to itself";
    if (slot.refusal == spec::Refusal::no_memory) {
        const auto free_bytes = free_gpu_memory(card.uuid).value_or(card.memory_bytes);
        room_.record_shortage(CardRoom::size_class(slot.plan), free_bytes);
        cause = fmt::format("memory ran out, with {} of its {} free", bytes_text(free_bytes),
                            bytes_text(card.memory_bytes));
    }
    if (card.refusals++ == 0) {
        options_.progress.note(fmt::format("GPU {} refused the run {}: {}. The run is queued again.",
                                           gpu_name(*slot.card), slot.plan.id, cause));
    }
}

bool EnginePool::reap() {
    bool any = false;
    slots_.remove_if([&](Slot& slot) {
        // The exit is polled first, since a report that was sent before it can still be read afterwards.
        const auto exit = slot.worker.process().poll();
        const auto report = slot.worker.take_report();
        if (report) {
            record_report(slot, *report);
        }
        if (exit && slot.refusal != spec::Refusal::none) {
            record_refusal(slot);
        }
        if (exit && exit->status != 0 && !slot.worker.run().empty()) {
            record_crash(workspace_, slot.worker.run(), *exit);
        }
        any = any || report || exit;
        return exit.has_value();
    });
    return any;
}

} // namespace eigenscope::launch
