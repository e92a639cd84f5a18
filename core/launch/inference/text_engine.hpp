#pragma once

#include "core/base/process.hpp"
#include "core/base/socket.hpp"

#include <mutex>

namespace eigenscope::launch {

/// The engine that answers typed texts. It starts at the first question, and keeps its models for the next.
class TextEngine {
public:
    TextEngine(std::filesystem::path program, std::filesystem::path workspace)
        : program_(std::move(program)), workspace_(std::move(workspace)) {}
    ~TextEngine() { end(); }
    TextEngine(const TextEngine&) = delete;
    TextEngine& operator=(const TextEngine&) = delete;

    /// The question and the answer are lines of JSON, as in run::answer_texts. Any thread may ask. A stop request
    /// throws Cancelled, and lets the engine finish loading its model.
    std::string ask(const std::string& question, const std::stop_token& stop);

private:
    /// Returns nothing if the engine has ended.
    std::optional<std::string> ask_once(const std::string& question, const std::stop_token& stop);
    void end();

    std::filesystem::path program_;
    std::filesystem::path workspace_;
    std::timed_mutex mutex_;
    std::optional<Process> process_;
    std::optional<LineChannel> channel_;
    /// Whether an answer is outstanding, even if its question was cancelled.
    bool awaits_answer_ = false;
};

} // namespace eigenscope::launch
