#pragma once

#include "tests/app/command_line.hpp"
#include "tests/faults/contents.hpp"

namespace eigenscope::test {

using Environment = std::map<std::string, std::string>;

/// What the injector does to the changes that programs make to the workspace.
struct Fault {
    /// At the chosen change: "kill" ends its process halfway through, "kill-group" its whole process group, and "fail"
    /// has it fail for lack of space. From that change on: "fill" makes every write fail for lack of space, and "slow"
    /// delays each by 0.1 s. An empty string only logs the changes.
    std::string effect;
    /// The number of the chosen change, counted from 1 among the matching changes.
    std::size_t at = 1;
    /// A change matches only if this program makes it, to a path that contains the text `file`.
    std::string program;
    std::string file;
};

inline const std::string queue_name = "eigenscope";
inline const std::string engine_name = "eigenscope-engine";
inline const std::string window_name = "launching_window";

/// Runs the real programs on a study of 24 updates that makes every kind of event. No process outlives a test.
class Faults : public CommandLine {
protected:
    Faults();
    ~Faults() override;

    /// The study with this [[method]] and these [storage] keys.
    static StudyParts study_of(const std::string& method = "name = 'repina-mlp'",
                               const std::string& storage = "checkpoint_minutes = 0");

    /// Unpacks one of this folder's archives, which holds a model and a workspace, into the bench.
    void unpack(const std::string& archive) const;

    /// Starts the program in a process group of its own. Its output goes to `log_name` on the bench.
    Process spawn(const std::filesystem::path& program, const Arguments& arguments, Environment environment = {},
                  const std::string& log_name = "log");
    Process start_queue(const StudyParts& parts, const Environment& environment = {});
    /// Starts a window that launches the study.
    Process start_window(const StudyParts& parts, const Environment& environment = {});
    /// Waits for the process, and gives what it printed as `errors`.
    CommandResult finish(const Process& process, const std::string& log_name = "log") const;
    CommandResult try_run(const StudyParts& parts, const Environment& environment = {}) {
        return finish(start_queue(parts, environment));
    }
    /// Also waits for the processes that lost their parent, or were detached from it.
    static void await_all_processes();

    /// The environment variables that inject the fault into a program.
    Environment under(const Fault& fault, const std::string& workspace_name = "ws") const;
    /// The matching changes so far.
    std::vector<std::string> changes() const;
    void lift_fault() const;

    /// Starts the study, and returns once its engine has made a few updates. The engine is then slowed until
    /// `lift_fault`.
    Process start_and_hold(const StudyParts& parts, Environment environment = {});
    /// Leaves the study's first run interrupted, with a checkpoint, and returns its folder.
    store::RunFolder interrupt(const StudyParts& parts);

    /// Runs the study again, and expects the results of one that nothing disturbed, bit for bit.
    void expect_recovery(const StudyParts& parts);

    /// What a run of the study in a fresh workspace gives.
    struct Unbroken {
        Parts results;
        std::vector<std::string> changes;
    };
    const Unbroken& unbroken(const StudyParts& parts);

private:
    std::map<std::string, Unbroken> unbroken_;
};

/// The processes that `parent` has started and not yet waited for.
std::vector<pid_t> children_of(pid_t parent);

/// The number in an environment variable, or `fallback` if it is not set.
int count_from_environment(const char* name, int fallback);

} // namespace eigenscope::test
