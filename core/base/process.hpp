#pragma once

#include <sys/types.h>

#include <filesystem>
#include <map>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

namespace eigenscope {

/// A program to start. No shell sees the arguments.
struct Command {
    std::filesystem::path program;
    std::vector<std::string> arguments;
    /// The file to which standard output and standard error are appended.
    std::filesystem::path log;
    /// If set, standard output overwrites this file instead of going to `log`.
    std::filesystem::path output;
    /// Variables to set in addition to this process's environment.
    std::map<std::string, std::string> environment;
    /// A descriptor for the program to keep open, such as a lock's.
    std::optional<int> inherited;
    /// Whether to start the program in a new session, so that closing the terminal or Ctrl-C does not reach it.
    bool detached = false;
    /// Variables of this process whose names start with one of these prefixes are not passed on.
    std::vector<std::string> dropped_variables;
    /// The file that the program reads as standard input.
    std::filesystem::path input = "/dev/null";
    /// A socket to use as standard input instead of `input`. The program may also write replies to it.
    std::optional<int> channel;
};

/// How a program ended.
struct Exit {
    int status = 0;
    /// The signal that killed the program, or 0.
    int signal = 0;
};

/// A child process. Destroying this object does not end the process.
class Process {
public:
    explicit Process(const Command& command);

    pid_t id() const { return id_; }
    /// Returns nothing while the process is running. Do not call it again once it has returned an exit.
    std::optional<Exit> poll() const;
    Exit wait() const;
    void send(int signal) const;

private:
    pid_t id_ = 0;
};

/// What a program wrote, and how it ended.
struct Reply {
    Exit exit;
    std::string output;
    std::string errors;

    bool succeeded() const { return exit.status == 0; }
    /// Returns the program's standard error on one line or, if that is empty, its signal or exit status.
    std::string complaint() const;
};

/// Runs the command to its end and captures its output, ignoring `log` and `output`. On a stop request, it sends
/// SIGTERM and throws Cancelled.
Reply capture(Command command, const std::stop_token& stop = {});

/// The last line of a program's output, without Eigenscope's own name in front.
std::string last_line(std::string_view output);

/// Searches PATH for the program.
std::optional<std::filesystem::path> find_program(const std::string& name);
/// The program of that name beside the one that is running.
std::filesystem::path sibling_program(const std::string& name);
std::filesystem::path engine_program();

/// Replaces this process with `program`, passing `name` as argv[0].
[[noreturn]] void replace_process(const std::filesystem::path& program, const std::string& name,
                                  std::vector<std::string> arguments);

} // namespace eigenscope
