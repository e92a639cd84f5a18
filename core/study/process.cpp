#include "core/study/process.hpp"

#include "core/base/files.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

namespace eigenscope::study {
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

std::vector<std::string> environment_with(const std::map<std::string, std::string>& changes) {
    std::vector<std::string> entries;
    for (char** entry = environ; *entry != nullptr; ++entry) {
        if (const std::string text = *entry; !changes.contains(text.substr(0, text.find('=')))) {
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

} // namespace

Process::Process(const Command& command) {
    const FileHandle log(command.log, O_WRONLY | O_CREAT | O_APPEND);
    auto arguments = command.arguments;
    arguments.insert(arguments.begin(), command.program);
    auto environment = environment_with(command.environment);

    posix_spawn_file_actions_t actions;
    ::posix_spawn_file_actions_init(&actions);
    ::posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    ::posix_spawn_file_actions_adddup2(&actions, log.descriptor(), STDOUT_FILENO);
    ::posix_spawn_file_actions_adddup2(&actions, log.descriptor(), STDERR_FILENO);
    if (!command.output.empty()) {
        ::posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, command.output.c_str(),
                                           O_WRONLY | O_CREAT | O_TRUNC, 0666);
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

} // namespace eigenscope::study
