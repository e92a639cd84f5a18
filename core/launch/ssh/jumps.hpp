#pragma once

#include <filesystem>
#include <string>
#include <vector>

// ssh gives none of its options to the ssh that it starts for a jump host. Private to core/launch/ssh.
namespace eigenscope::launch::ssh {

/// A setting's value in what `ssh -G` prints; empty if it is not set.
std::string setting_in(const std::string& settings, const std::string& key);

/// Returns the ssh options that reach a host with these `settings` through its usual jump hosts, without prompts and
/// with errors sent to `log`. Returns none for a host that is reached directly.
std::vector<std::string> jump_options(const std::string& settings, const std::filesystem::path& log);

} // namespace eigenscope::launch::ssh
