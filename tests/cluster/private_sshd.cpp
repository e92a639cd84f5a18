#include "tests/cluster/private_sshd.hpp"

#include "core/base/files.hpp"
#include "core/base/strings.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <fstream>
#include <thread>
#include <utility>

namespace eigenscope::test {

namespace fs = std::filesystem;

namespace {

constexpr std::string_view sshd_config_text = R"(ListenAddress 127.0.0.1:{port}
HostKey "{folder}/host_key"
AuthorizedKeysFile "{folder}/user_key.pub"
PidFile none
StrictModes no
PasswordAuthentication no
KbdInteractiveAuthentication no
PermitUserRC no
SetEnv "HOME={folder}/home" "SLURM_CONF={slurm_conf}" HF_HUB_OFFLINE=1 OMP_NUM_THREADS=1 MKL_NUM_THREADS=1
)";

constexpr std::string_view ssh_config_text = R"(Host *
HostName 127.0.0.1
Port {port}
HostKeyAlias private
IdentityFile "{folder}/user_key"
IdentitiesOnly yes
IdentityAgent none
UserKnownHostsFile "{folder}/known_hosts"
GlobalKnownHostsFile /dev/null
)";

/// Returns the named /proc file of each process, by process id. It is empty for a process that is gone or another
/// user's.
std::map<pid_t, std::string> process_files(const char* name) {
    std::map<pid_t, std::string> files;
    for (const auto& process : fs::directory_iterator("/proc")) {
        if (const auto id = parse_integer(process.path().filename().string())) {
            std::getline(std::ifstream(process.path() / name), files[static_cast<pid_t>(*id)], '\xff');
        }
    }
    return files;
}

/// Stops each process before looking for its children, so that it starts no more.
void kill_sshd_tree(pid_t id) {
    ::kill(id, SIGSTOP);
    for (const auto& [child, status] : process_files("status")) {
        if (status.starts_with("Name:\tsshd") && status.find(fmt::format("\nPPid:\t{}\n", id)) != std::string::npos) {
            kill_sshd_tree(child);
        }
    }
    ::kill(id, SIGKILL);
}

std::size_t lines_with(const fs::path& log, std::string_view words) {
    return std::ranges::count_if(split(read_file(log), '\n'),
                                 [&](const std::string& line) { return line.find(words) != std::string::npos; });
}

} // namespace

bool PrivateSshd::is_installed() {
    return find_daemon("sshd") && find_program("ssh") && find_program("ssh-keygen") && find_program("rsync");
}

PrivateSshd::PrivateSshd(const fs::path& program)
    : port_(free_ports(1).front()), real_ssh_(find_program("ssh").value()),
      path_("PATH", fmt::format("{}:{}", (folder_ / "bin").string(), std::getenv("PATH"))) {
    for (const char* key : {"host_key", "user_key"}) {
        capture({find_program("ssh-keygen").value(), {"-q", "-t", "ed25519", "-N", "", "-f", folder_ / key}});
    }
    // Without a configuration, Slurm's commands would look for a controller in DNS.
    const char* slurm_conf = std::getenv("SLURM_CONF");
    const auto filled = [&](std::string_view text) {
        return fmt::format(fmt::runtime(text), fmt::arg("port", port_), fmt::arg("folder", folder_.path().string()),
                           fmt::arg("slurm_conf", slurm_conf != nullptr ? slurm_conf : "/dev/null"));
    };
    folder_.write("sshd_config", filled(sshd_config_text));
    folder_.write("ssh_config", filled(ssh_config_text));
    folder_.write("known_hosts", "private " + read_file(folder_ / "host_key.pub"));
    folder_.write("sshd.log", "");
    fs::permissions(folder_.write("bin/ssh", fmt::format("#!/bin/sh\nexec '{}' -F '{}' \"$@\"\n", real_ssh_.string(),
                                                         (folder_ / "ssh_config").string())),
                    fs::perms::owner_all);
    fs::create_directories(this->program().parent_path());
    fs::create_symlink(program, this->program());
    if (::geteuid() == 0) {
        // Root's sshd demands the empty folder that its service would have made.
        fs::create_directories("/run/sshd");
    }
    restore_link();
}

PrivateSshd::~PrivateSshd() {
    cut_link();
    kill_users_processes();
}

std::size_t PrivateSshd::logins() const {
    return lines_with(folder_ / "sshd.log", "Accepted publickey");
}

std::size_t PrivateSshd::refusals() const {
    return lines_with(folder_ / "sshd.log", "authenticating user");
}

std::size_t PrivateSshd::passwords() const {
    return lines_with(folder_ / "sshd.log", "Failed password") + lines_with(folder_ / "sshd.log", "Failed none");
}

void PrivateSshd::configure(const std::string& lines) const {
    folder_.write("ssh_config", lines + '\n' + read_file(folder_ / "ssh_config"));
}

void PrivateSshd::revoke_key() {
    cut_link();
    folder_.write("sshd_config",
                  "PasswordAuthentication yes\nAuthorizedKeysFile none\n" + read_file(folder_ / "sshd_config"));
    restore_link();
}

void PrivateSshd::cut_link() {
    if (const auto daemon = std::exchange(daemon_, std::nullopt)) {
        kill_sshd_tree(daemon->id());
        daemon->wait();
    }
}

void PrivateSshd::restore_link() {
    const auto log = folder_ / "sshd.log";
    const auto earlier = lines_with(log, "Server listening");
    const auto& daemon = daemon_.emplace(Command{
        .program = find_daemon("sshd").value(), .arguments = {"-De", "-f", folder_ / "sshd_config"}, .log = log});
    while (lines_with(log, "Server listening") == earlier) {
        if (daemon.poll()) {
            daemon_.reset();
            throw std::runtime_error("sshd does not start: " + read_file(log));
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
}

void PrivateSshd::kill_users_processes() const {
    const auto mark = fmt::format("HOME={}{}", home().string(), '\0');
    // All are stopped first, or a queue could still record its engine's death.
    for (const int signal : {SIGSTOP, SIGKILL}) {
        for (const auto& [id, environment] : process_files("environ")) {
            if (environment.find(mark) != std::string::npos) {
                ::kill(id, signal);
            }
        }
    }
}

} // namespace eigenscope::test
