#pragma once

#include <string>

namespace eigenscope::study {

/// A study's `on` key, parsed: "local", "slurm", "ssh:HOST[:FOLDER]" or "slurm:HOST[:FOLDER]".
struct Destination {
    bool slurm = false;
    bool over_ssh = false;
    /// The host name or alias that ssh takes, with or without "USER@".
    std::string host;
    /// The workspace on that host, absolute or from the home folder; empty for the default.
    std::string folder;

    /// Returns the value of `on`, which is empty for this machine.
    std::string text() const;
};

/// Parses any text without checking it, as a form needs while the user types.
Destination split_destination(const std::string& on);
/// Throws InputError for an unknown destination, or for a host or folder that the next two functions refuse.
Destination read_destination(const std::string& on);

/// ssh puts the name into the shell commands of ProxyCommand and Match, so only plain names are accepted.
void check_host(const std::string& host);
void check_host_folder(const std::string& folder);

} // namespace eigenscope::study
