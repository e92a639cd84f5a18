#include "core/store/heartbeat.hpp"

#include "core/base/log.hpp"

#include <fmt/format.h>

#include <condition_variable>

namespace eigenscope::store {
namespace {

constexpr auto listen_interval = std::chrono::milliseconds(50);
constexpr int listens_per_beat = 10;

} // namespace

Heartbeat::Heartbeat(RunFolder folder, int step, const std::stop_token& interruption)
    : folder_(std::move(folder)), engine_progress_{.step = step, .activity = "Loading"} {
    progress_.stop = halt_.get_token();
    progress_.on_advance = [this](std::string_view activity, std::uint64_t done, std::uint64_t total) {
        // Encoding a large split can take an hour, in which no step is made.
        auto text = total > 0 ? fmt::format("{} {}%", activity, 100 * done / total) : std::string(activity);
        const std::scoped_lock lock(mutex_);
        engine_progress_.activity = std::move(text);
    };
    folder_.beat(engine_progress_);
    thread_ = std::jthread([this, interruption](const std::stop_token& ended) { beat_until(ended, interruption); });
}

void Heartbeat::beat_until(const std::stop_token& ended, const std::stop_token& interruption) {
    std::condition_variable_any timer;
    bool missed_a_beat = false;
    for (int tick = 1; !ended.stop_requested(); tick = (tick + 1) % listens_per_beat) {
        const auto request = folder_.pending_request();
        std::unique_lock lock(mutex_);
        if (request || interruption.stop_requested()) {
            requested_ = request ? request : requested_;
            halt_.request_stop();
        }
        timer.wait_for(lock, ended, listen_interval, [] { return false; });
        const auto heartbeat = engine_progress_;
        lock.unlock();
        try {
            if (tick == 0) {
                folder_.beat(heartbeat);
            }
        } catch (const std::system_error& error) {
            // A missed beat harms nothing; if the disk is full, the next real write says so.
            if (!std::exchange(missed_a_beat, true)) {
                log_line(error.what());
            }
        }
    }
}

std::optional<Status> Heartbeat::requested() const {
    const std::scoped_lock lock(mutex_);
    return requested_;
}

int Heartbeat::step() const {
    const std::scoped_lock lock(mutex_);
    return engine_progress_.step;
}

void Heartbeat::set_step(int step, double seconds_left) {
    const std::scoped_lock lock(mutex_);
    engine_progress_.step = step;
    engine_progress_.seconds_left = seconds_left;
}

void Heartbeat::set_single_class(bool single_class) {
    const std::scoped_lock lock(mutex_);
    engine_progress_.single_class = single_class;
}

} // namespace eigenscope::store
