#include "core/base/process.hpp"

#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/base/strings.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <thread>

namespace eigenscope {
namespace {

std::vector<char*> null_terminated(std::vector<std::string>& texts) {
    std::vector<char*> pointers;
    pointers.reserve(texts.size() + 1);
    for (auto& text : texts) {
        pointers.push_back(text.data());
    }
    pointers.push_back(nullptr);
    return pointers;
}

std::vector<std::string> environment_of(const Command& command) {
    const auto& changes = command.environment;
    std::vector<std::string> entries;
    for (char** entry = environ; *entry != nullptr; ++entry) {
        const std::string text = *entry;
        const auto matches = [&](const std::string& prefix) { return text.starts_with(prefix); };
        if (std::ranges::none_of(command.dropped_variables, matches) &&
            !changes.contains(text.substr(0, text.find('=')))) {
            entries.push_back(text);
        }
    }
    for (const auto& [name, value] : changes) {
        entries.push_back(name + '=' + value);
    }
    return entries;
}

std::optional<Exit> wait_for(pid_t id, int options) {
    int status = 0;
    pid_t ended = 0;
    do {
        ended = ::waitpid(id, &status, options);
    } while (ended < 0 && errno == EINTR);
    if (ended == 0) {
        return std::nullopt;
    }
    return WIFSIGNALED(status) ? Exit{1, WTERMSIG(status)} : Exit{WEXITSTATUS(status)};
}

/// An empty file that is removed with this object.
class TemporaryFile {
public:
    TemporaryFile() : path_(std::filesystem::temp_directory_path() / "eigenscope-XXXXXX") {
        const int descriptor = ::mkostemp(path_.data(), O_CLOEXEC);
        if (descriptor < 0) {
            throw_system_error("write", path_);
        }
        ::close(descriptor);
    }
    ~TemporaryFile() { ::unlink(path_.c_str()); }
    TemporaryFile(const TemporaryFile&) = delete;
    TemporaryFile& operator=(const TemporaryFile&) = delete;

    const std::string& path() const { return path_; }

private:
    std::string path_;
};

} // namespace

Process::Process(const Command& command) {
    const FileHandle log(command.log, O_WRONLY | O_CREAT | O_APPEND);
    auto arguments = command.arguments;
    arguments.insert(arguments.begin(), command.program);
    auto environment = environment_of(command);

    posix_spawn_file_actions_t actions;
    ::posix_spawn_file_actions_init(&actions);
    ::posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, command.input.c_str(), O_RDONLY, 0);
    ::posix_spawn_file_actions_adddup2(&actions, log.descriptor(), STDOUT_FILENO);
    ::posix_spawn_file_actions_adddup2(&actions, log.descriptor(), STDERR_FILENO);
    if (!command.output.empty()) {
        ::posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, command.output.c_str(),
                                           O_WRONLY | O_CREAT | O_TRUNC, 0666);
    }
    if (command.channel) {
        ::posix_spawn_file_actions_adddup2(&actions, *command.channel, STDIN_FILENO);
    }
    if (command.inherited) {
        ::posix_spawn_file_actions_adddup2(&actions, *command.inherited, STDERR_FILENO + 1);
    }
    posix_spawnattr_t attributes;
    ::posix_spawnattr_init(&attributes);
    ::posix_spawnattr_setflags(&attributes, command.detached ? POSIX_SPAWN_SETSID : 0);

    const int failure = ::posix_spawn(&id_, command.program.c_str(), &actions, &attributes,
                                      null_terminated(arguments).data(), null_terminated(environment).data());
    ::posix_spawnattr_destroy(&attributes);
    ::posix_spawn_file_actions_destroy(&actions);
    if (failure != 0) {
        errno = failure;
        throw_system_error("start", command.program);
    }
}

std::optional<Exit> Process::poll() const {
    return wait_for(id_, WNOHANG);
}

Exit Process::wait() const {
    return *wait_for(id_, 0);
}

void Process::send(int signal) const {
    ::kill(id_, signal);
}

std::string Reply::complaint() const {
    if (const auto text = trimmed(errors); !text.empty()) {
        auto lines = split(text, '\n');
        std::ranges::for_each(lines, [](std::string& line) { line = std::string(trimmed(line)); });
        return join(lines, "; ");
    }
    return exit.signal != 0 ? ::strsignal(exit.signal) : fmt::format("exit status {}", exit.status);
}

Reply capture(Command command, const std::stop_token& stop) {
    const TemporaryFile output;
    const TemporaryFile errors;
    command.output = output.path();
    command.log = errors.path();
    const Process process(command);
    auto exit = stop.stop_possible() ? process.poll() : process.wait();
    for (; !exit; exit = process.poll()) {
        if (stop.stop_requested()) {
            process.send(SIGTERM);
            process.wait();
            break;
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    // Ctrl-C reaches the child too, so a failure after a stop request counts as cancellation.
    if (!exit || exit->status != 0) {
        throw_if_cancelled(stop);
    }
    return {*exit, read_file(output.path()), read_file(errors.path())};
}

std::string last_line(std::string_view output) {
    const auto line = split(trimmed(output), '\n').back();
    constexpr std::string_view prefix = "eigenscope: ";
    return line.starts_with(prefix) ? line.substr(prefix.size()) : line;
}

std::optional<std::filesystem::path> find_program(const std::string& name) {
    const char* folders = std::getenv("PATH");
    for (const auto& folder : split(folders != nullptr ? folders : "/usr/bin:/bin", ':')) {
        auto program = std::filesystem::path(folder) / name;
        std::error_code unreadable;
        if (!folder.empty() && std::filesystem::is_regular_file(program, unreadable) &&
            ::access(program.c_str(), X_OK) == 0) {
            return program;
        }
    }
    return std::nullopt;
}

std::filesystem::path sibling_program(const std::string& name) {
    return std::filesystem::read_symlink("/proc/self/exe").parent_path() / name;
}

std::filesystem::path engine_program() {
    return sibling_program("eigenscope-engine");
}

void replace_process(const std::filesystem::path& program, const std::string& name,
                     std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), name);
    ::execv(program.c_str(), null_terminated(arguments).data());
    throw_system_error("start", program);
}

} // namespace eigenscope
