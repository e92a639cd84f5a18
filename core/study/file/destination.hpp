#pragma once

#include <string>

namespace eigenscope::study {

/// What a study's `on` says: "local", "slurm", "ssh:HOST[:FOLDER]" or "slurm:HOST[:FOLDER]".
struct Destination {
    bool slurm = false;
    bool over_ssh = false;
    /// As ssh takes it: a name or an alias, with or without "USER@".
    std::string host;
    /// The workspace on that host, absolute or from the home folder; empty for the default.
    std::string folder;

    /// As `on` holds it; empty for this machine.
    std::string text() const;
};

/// Takes any text apart, as a form needs while it is being typed.
Destination split_destination(const std::string& on);
/// Throws InputError for an unknown place, and for what these two refuse.
Destination read_destination(const std::string& on);

/// ssh puts the name into the shell commands of ProxyCommand and Match, so only plain ones are taken.
void check_host(const std::string& host);
void check_host_folder(const std::string& folder);

} // namespace eigenscope::study
