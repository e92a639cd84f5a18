#include "core/launch/inference/text_engine.hpp"

#include "core/launch/inference/patient_lock.hpp"

#include <sys/socket.h>

#include <csignal>

namespace eigenscope::launch {
namespace {

constexpr auto stop_poll_interval = std::chrono::milliseconds(20);

} // namespace

std::string TextEngine::ask(const std::string& question, const std::stop_token& stop) {
    const auto lock = lock_unless_stopped(mutex_, stop);
    // An engine exits after a long idle time to free its memory, so one that was already started gets a second try.
    for (int tries = process_ ? 2 : 1; tries > 0; --tries) {
        if (auto answer = ask_once(question, stop)) {
            return std::move(*answer);
        }
        end();
    }
    return R"({"problem": "the engine ended without an answer, perhaps for lack of memory"})";
}

std::optional<std::string> TextEngine::ask_once(const std::string& question, const std::stop_token& stop) {
    if (!process_) {
        auto [ours, theirs] = socket_pair(SOCK_STREAM);
        process_.emplace(Command{.program = program_,
                                 .arguments = {"answer", "--", workspace_},
                                 .log = "/dev/null",
                                 .channel = theirs->descriptor()});
        channel_.emplace(std::move(ours));
    }
    const auto await_answer = [&] {
        std::optional<std::string> line;
        while (awaits_answer_ && !channel_->is_closed()) {
            throw_if_cancelled(stop);
            line = channel_->receive(stop_poll_interval);
            awaits_answer_ = !line;
        }
        return line;
    };
    // The answer to a cancelled question must be read and discarded first.
    await_answer();
    channel_->send(question);
    awaits_answer_ = true;
    return await_answer();
}

void TextEngine::end() {
    if (process_) {
        process_->send(SIGKILL);
        process_->wait();
    }
    process_.reset();
    channel_.reset();
    awaits_answer_ = false;
}

} // namespace eigenscope::launch
