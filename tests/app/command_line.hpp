#pragma once

#include "core/base/process.hpp"
#include "core/store/events.hpp"
#include "core/store/workspace.hpp"
#include "tests/support/workbench.hpp"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

namespace eigenscope::test {

struct CommandResult {
    int status = 0;
    std::string output;
    std::string errors;
};

/// Drives the real programs on a workbench, with the workspace in its folder "ws".
class CommandLine : public testing::Test {
protected:
    using Arguments = std::vector<std::string>;

    CommandResult call(const std::filesystem::path& program, const Arguments& arguments) const;
    CommandResult eigenscope(const Arguments& arguments) const { return call(EIGENSCOPE_PROGRAM, arguments); }
    /// Returns the command's output, and fails the test unless it exits with 0.
    std::string succeed(const Arguments& arguments) const;

    Arguments run_arguments(const std::string& study_text, const std::string& workspace_name = "ws") const;
    void run(const StudyParts& parts) const { succeed(run_arguments(parts.text())); }
    /// Starts `eigenscope run` in a process group of its own.
    Process start(const StudyParts& parts) const;

    store::Workspace workspace() const { return store::Workspace::open(bench / "ws"); }
    /// Returns the output of `eigenscope runs --json`.
    nlohmann::json listed_runs() const;
    /// The only run with that method.
    store::RunRecord run_of(const std::string& method) const;
    store::History history_of(const store::RunRecord& run) const;
    /// Fails the test if the condition does not come true within two minutes.
    static void await(const std::function<bool()>& condition);

    Workbench bench;
};

} // namespace eigenscope::test
