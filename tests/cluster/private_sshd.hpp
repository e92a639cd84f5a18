#pragma once

#include "tests/cluster/daemons.hpp"
#include "tests/support/fixtures.hpp"

namespace eigenscope::test {

/// A real sshd on loopback, with keys, a home folder and a configuration of its own. While this object lives, the `ssh`
/// on the PATH is the real one with a configuration that leads every host name there, and never reads ~/.ssh.
class PrivateSshd {
public:
    static bool is_installed();

    /// `program` is linked into the host's ~/.local/bin.
    explicit PrivateSshd(const std::filesystem::path& program);
    ~PrivateSshd();
    PrivateSshd(const PrivateSshd&) = delete;
    PrivateSshd& operator=(const PrivateSshd&) = delete;

    std::filesystem::path home() const { return folder_ / "home"; }
    std::filesystem::path program() const { return home() / ".local/bin/eigenscope"; }
    std::filesystem::path known_hosts() const { return folder_ / "known_hosts"; }
    /// How many logins it has accepted.
    std::size_t logins() const;
    /// How many connections have ended without a login, and how many passwords it has been sent.
    std::size_t refusals() const;
    std::size_t passwords() const;

    /// Puts these lines above the rest of the client's configuration.
    void configure(const std::string& lines) const;
    /// From now on only a password could log in, and open connections are closed.
    void revoke_key();

    /// Kills sshd with its sessions, but not what they started.
    void cut_link();
    void restore_link();
    /// Kills every process that was started through this sshd.
    void kill_users_processes() const;

private:
    ScratchFolder folder_;
    int port_;
    std::filesystem::path real_ssh_;
    Variable path_;
    std::optional<Process> daemon_;
};

} // namespace eigenscope::test
