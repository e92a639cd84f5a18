#pragma once

#include "core/launch/launcher.hpp"

namespace eigenscope::launch::ssh {

/// Sends a study to the host that its `on` names, where a detached queue trains it or hands it to Slurm. The workspace
/// here becomes a copy of the one there. Waiting outlasts a broken link, and ending the wait leaves the runs alone.
std::unique_ptr<Launcher> make_launcher();

/// Returns a line such as "12 runs and up to 6.6 GB of disk on HOST, after sending 3 files (90.9 MB)". It needs no
/// connection.
std::string cost_text(const study::Plan& plan, const std::filesystem::path& workspace);

} // namespace eigenscope::launch::ssh
