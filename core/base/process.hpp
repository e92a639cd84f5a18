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
    /// Standard output and error are appended to it.
    std::filesystem::path log;
    /// If set, standard output replaces this file instead.
    std::filesystem::path output;
    /// On top of this process's.
    std::map<std::string, std::string> environment;
    /// A descriptor for the program to keep open, such as a lock's.
    std::optional<int> inherited;
    /// In a session of its own, so that closing the terminal or Ctrl-C does not reach it.
    bool detached = false;
    /// Variables of this process that start with one of these are not passed on.
    std::vector<std::string> dropped_variables;
    /// The file that is its standard input.
    std::filesystem::path input = "/dev/null";
    /// A socket to be its standard input instead, on which it may also answer.
    std::optional<int> channel;
};

/// How a program ended.
struct Exit {
    int status = 0;
    /// The signal that killed it, or 0.
    int signal = 0;
};

/// A child process. It is not ended with this object.
class Process {
public:
    explicit Process(const Command& command);

    pid_t id() const { return id_; }
    /// Nothing while it runs. Not to be called again once it has ended.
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
    /// Its errors on one line, or failing that its signal or status.
    std::string complaint() const;
};

/// Runs the command to its end, whatever its `log` and `output`. On a stop it is sent SIGTERM, and Cancelled is thrown.
Reply capture(Command command, const std::stop_token& stop = {});

/// The last line of a program's output, without Eigenscope's own name in front.
std::string last_line(std::string_view output);

/// Looks along PATH.
std::optional<std::filesystem::path> find_program(const std::string& name);
/// The program of that name beside the one that is running.
std::filesystem::path sibling_program(const std::string& name);
std::filesystem::path engine_program();

/// Becomes the other program, which sees `name` as its own.
[[noreturn]] void replace_process(const std::filesystem::path& program, const std::string& name,
                                  std::vector<std::string> arguments);

} // namespace eigenscope
