#pragma once

#include "tests/cluster/daemons.hpp"

namespace eigenscope::test {

/// Real munged, slurmctld and slurmd on loopback, with a key, socket and ports of their own. SLURM_CONF leads every
/// Slurm command to them while this object lives.
///
/// The one node has four cores and a make-believe GPU, and an array has at most three tasks. A job in the partition
/// "urgent" pre-empts those in "main", which are requeued, and those in "spot", which are ended. "shut" starts no job.
class PrivateSlurm {
public:
    static bool is_installed();
    static bool can_keep_accounts();

    /// With `accounting`, slurmdbd and MariaDB run too, and "main" has a QOS that demands a GPU of every job.
    explicit PrivateSlurm(bool accounting = false);
    ~PrivateSlurm();
    PrivateSlurm(const PrivateSlurm&) = delete;
    PrivateSlurm& operator=(const PrivateSlurm&) = delete;

    /// The lines that one of Slurm's commands prints. Throws if it fails.
    std::vector<std::string> ask(const std::string& program, const std::vector<std::string>& arguments) const;
    /// Returns a line in squeue's --Format for each pending or running task, and with `ended_too` for each ended one.
    std::vector<std::string> jobs(const std::string& format, bool ended_too = false) const;
    /// The local address of each socket that listens on the daemons' ports, as /proc/net gives it.
    std::vector<std::string> listening_addresses() const;

    void stop_controller();
    void start_controller();

private:
    std::string configuration() const;
    void start_accounting();
    void start(const std::string& daemon, const std::vector<std::string>& arguments);
    void stop(const std::string& daemon, int signal);
    void shut_down();

    bool accounting_;
    std::filesystem::path folder_;
    std::vector<int> ports_;
    Variable slurm_conf_;
    std::map<std::string, Process> daemons_;
};

} // namespace eigenscope::test
