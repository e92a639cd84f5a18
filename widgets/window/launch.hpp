#pragma once

#include "core/store/workspace.hpp"

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace eigenscope::widgets {

/// Starts the program detached, so that it outlives the window. Returns the new file in the workspace's logs/ that
/// receives its output. Its exit status is appended if this process is still running when it ends.
std::filesystem::path launch_detached(const std::filesystem::path& program, const std::vector<std::string>& arguments,
                                      const store::Workspace& workspace);

struct LaunchState {
    std::filesystem::path log;
    /// The end of the output.
    std::vector<std::string> last_lines;
    /// Empty while the command is running.
    std::optional<int> exit_status;
};

LaunchState read_launch(const std::filesystem::path& log);

} // namespace eigenscope::widgets
