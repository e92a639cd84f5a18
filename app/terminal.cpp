#include "app/terminal.hpp"

#include "core/base/files.hpp"
#include "core/base/strings.hpp"

#include <CLI/CLI.hpp>
#include <semaphore.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdio>
#include <mutex>
#include <thread>
#include <utility>

namespace eigenscope::app {
namespace {

using Clock = std::chrono::steady_clock;

/// Standard error, shared between whole lines and one bar that is redrawn in place.
class StatusLine {
public:
    void show(std::string_view activity, std::uint64_t done, std::uint64_t total) {
        const std::scoped_lock lock(mutex_);
        const auto now = Clock::now();
        if (now - shown_at_ < (interactive_ ? std::chrono::milliseconds(100) : std::chrono::seconds(5))) {
            return;
        }
        shown_at_ = now;
        const double share = total > 0 ? std::min(1.0, static_cast<double>(done) / static_cast<double>(total)) : 0;
        const auto percentage = total > 0 ? fmt::format("{:3.0f}% ", 100 * share) : "";
        if (!interactive_) {
            if (auto line = fmt::format("{}{}\n", percentage, activity); line != logged_) {
                write(line);
                logged_ = std::move(line);
            }
            return;
        }
        constexpr int cells = 24;
        const auto bar = fmt::format("[{:<{}}] ", std::string(static_cast<std::size_t>(share * cells), '#'), cells);
        write(fmt::format("\r\033[K{:.{}}", (total > 0 ? bar : "") + percentage + std::string(activity), width() - 1));
        drawn_ = true;
    }

    void clear() {
        const std::scoped_lock lock(mutex_);
        if (std::exchange(drawn_, false)) {
            write("\r\033[K");
        }
    }

    void say(std::string_view line) {
        clear();
        write(fmt::format("{}\n", line));
    }

private:
    static void write(const std::string& text) { std::fwrite(text.data(), 1, text.size(), stderr); }

    static int width() {
        winsize size{};
        return ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
    }

    std::mutex mutex_;
    bool interactive_ = ::isatty(STDERR_FILENO) == 1;
    bool drawn_ = false;
    /// The last line of progress that went to a file or pipe.
    std::string logged_;
    Clock::time_point shown_at_ = Clock::now();
};

StatusLine status_line;

/// Posting a semaphore is among the few things that a signal handler may do.
sem_t signalled;

bool is_ignored(int signal) {
    struct sigaction action{};
    return ::sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_IGN;
}

/// Makes a write that raises this signal fail with an error. Unlike SIG_IGN, child programs do not inherit the handler.
void catch_and_ignore(int signal) {
    struct sigaction action{};
    action.sa_handler = [](int) {};
    action.sa_flags = SA_RESTART;
    ::sigaction(signal, &action, nullptr);
}

} // namespace

int run_program(int argument_count, char** arguments, const std::function<void(CLI::App&)>& define_commands) {
    // A parent may have left this ignored, and the exit status of every child would then be lost.
    std::signal(SIGCHLD, SIG_DFL);
    catch_and_ignore(SIGXFSZ);
    CLI::App program;
    try {
        program.set_version_flag("--version", "eigenscope " EIGENSCOPE_VERSION);
        define_commands(program);
        program.parse(argument_count, arguments);
        status_line.clear();
        if (std::fflush(stdout) != 0) {
            throw_system_error("write", "standard output");
        }
        return 0;
    } catch (const CLI::ParseError& error) {
        return program.exit(error) == 0 ? 0 : 2;
    } catch (const std::exception& error) {
        status_line.say(fmt::format("eigenscope: {}", error.what()));
        return dynamic_cast<const InputError*>(&error) != nullptr ? 2 : 1;
    }
}

Progress terminal_progress() {
    return {.on_advance = [](auto activity, auto done, auto total) { status_line.show(activity, done, total); },
            .on_note = [](std::string_view text) { status_line.say(text); }};
}

std::stop_token stop_on_signals() {
    std::stop_source source;
    ::sem_init(&signalled, 0, 0);
    std::thread([source]() mutable {
        while (::sem_wait(&signalled) != 0) {
        }
        source.request_stop();
    }).detach();

    struct sigaction action{};
    action.sa_handler = [](int) { ::sem_post(&signalled); };
    action.sa_flags = SA_RESTART;
    ::sigaction(SIGTERM, &action, nullptr);
    // Under nohup, a closed terminal is meant to change nothing.
    if (!is_ignored(SIGHUP)) {
        ::sigaction(SIGHUP, &action, nullptr);
    }
    // Ctrl-C also ends a `tee` that receives the progress, but this process must still wait for the checkpoints.
    catch_and_ignore(SIGPIPE);
    action.sa_flags |= SA_RESETHAND;
    ::sigaction(SIGINT, &action, nullptr);
    return source.get_token();
}

void print(std::string_view text) {
    status_line.clear();
    if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size()) {
        throw_system_error("write", "standard output");
    }
}

std::string wrapped(const std::string& lead, std::string_view text) {
    constexpr std::size_t width = 100;
    std::string lines;
    std::string line = lead;
    for (const auto& word : split(text, ' ')) {
        if (line.size() > lead.size() && line.size() + 1 + word.size() > width) {
            lines += std::exchange(line, std::string(lead.size(), ' ')) + '\n';
        }
        line += line.size() > lead.size() ? ' ' + word : word;
    }
    return lines + line + '\n';
}

} // namespace eigenscope::app
