#include "tests/cluster/private_slurm.hpp"

#include "core/base/files.hpp"
#include "core/base/strings.hpp"

#include <fmt/format.h>
#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <random>
#include <thread>

namespace eigenscope::test {

namespace fs = std::filesystem;

namespace {

constexpr std::string_view slurm_conf_text = R"(ClusterName=private
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort={controller_port}
SlurmdPort={node_port}
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthType=auth/munge
AuthInfo=socket={folder}/munge.socket,cred_expire=5
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1,sched_min_interval=0
MessageTimeout=3
MaxArraySize=3
ReturnToService=2
PreemptType=preempt/partition_prio
PreemptMode=REQUEUE
GresTypes=gpu
NodeName=localhost NodeAddr=127.0.0.1 CPUs=4 RealMemory=1000 Gres=gpu:1
PartitionName=main Nodes=localhost Default=YES PriorityTier=1 {qos}
PartitionName=spot Nodes=localhost PriorityTier=1 PreemptMode=CANCEL
PartitionName=urgent Nodes=localhost PriorityTier=2 PreemptMode=OFF
PartitionName=shut Nodes=localhost PriorityTier=1 State=DOWN
)";

constexpr std::string_view accounting_text = R"(AccountingStorageType=accounting_storage/slurmdbd
AccountingStorageHost=127.0.0.1
AccountingStoragePort={port}
AccountingStoragePass={folder}/munge.socket
AccountingStorageTRES=gres/gpu
AccountingStorageEnforce=limits,qos
)";

constexpr std::string_view slurmdbd_conf_text = R"(DbdHost=localhost
DbdAddr=127.0.0.1
DbdPort={port}
CommunicationParameters=NoInAddrAny
SlurmUser={user}
AuthType=auth/munge
AuthInfo=socket={folder}/munge.socket
PidFile={folder}/slurmdbd.pid
StorageType=accounting_storage/mysql
StorageHost=localhost
StorageUser={user}
)";

std::string user_name() {
    return ::getpwuid(::geteuid())->pw_name;
}

/// The folder has no spaces, which slurm.conf cannot hold, and is open to others, as munged demands for its socket.
fs::path new_slurm_folder() {
    std::string pattern = "/tmp/eigenscope-slurm-XXXXXX";
    if (::mkdtemp(pattern.data()) == nullptr) {
        throw_system_error("make the folder", pattern);
    }
    fs::permissions(pattern, fs::perms::group_exec | fs::perms::others_exec, fs::perm_options::add);
    return pattern;
}

bool comes_true(const std::function<bool()>& condition) {
    for (const auto end = std::chrono::steady_clock::now() + std::chrono::minutes(1); !condition();) {
        if (std::chrono::steady_clock::now() > end) {
            return false;
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
    }
    return true;
}

} // namespace

bool PrivateSlurm::is_installed() {
    return find_daemon("munged") && find_daemon("slurmctld") && find_daemon("slurmd") && find_program("sbatch");
}

bool PrivateSlurm::can_keep_accounts() {
    return is_installed() && find_daemon("slurmdbd") && find_daemon("mariadbd") && find_program("my_print_defaults");
}

PrivateSlurm::PrivateSlurm(bool accounting)
    : accounting_(accounting), folder_(new_slurm_folder()), ports_(free_ports(3)),
      slurm_conf_("SLURM_CONF", folder_ / "slurm.conf") {
    std::string key(128, '\0');
    std::random_device random;
    std::ranges::generate(key, [&] { return static_cast<char>(random()); });
    write_file(folder_ / "munge.key", key);
    fs::permissions(folder_ / "munge.key", fs::perms::owner_read);
    write_file(folder_ / "slurm.conf", configuration());
    write_file(folder_ / "gres.conf", "Name=gpu File=/dev/null\n");
    fs::create_directory(folder_ / "state");
    fs::create_directory(folder_ / "spool");
    const auto own = [this](const std::string& option, const char* name) { return option + (folder_ / name).string(); };
    try {
        start("munged", {"--foreground", own("--socket=", "munge.socket"), own("--key-file=", "munge.key"),
                         own("--pid-file=", "munged.pid"), own("--seed-file=", "munged.seed")});
        comes_true([this] { return fs::exists(folder_ / "munge.socket"); });
        if (accounting_) {
            start_accounting();
        }
        start_controller();
        start("slurmd", {"-D", "-N", "localhost"});
        if (!comes_true([this] { return ask("sinfo", {"-h", "-p", "main", "-o", "%t"}).at(0) == "idle"; })) {
            throw std::runtime_error("the node is not ready");
        }
        if (accounting_) {
            // The controller has only now told the database that there are GPUs.
            ask("sacctmgr", {"--immediate", "modify", "qos", "gpu", "set", "MinTRESPerJob=gres/gpu=1"});
        }
    } catch (const std::exception& error) {
        const auto log = read_file(folder_ / "daemons.log");
        shut_down();
        throw std::runtime_error(fmt::format("Slurm did not start: {}\n{}", error.what(), log));
    }
}

PrivateSlurm::~PrivateSlurm() {
    // Jobs are ended first, or they would outlive the daemons.
    try {
        ask("scancel", {"--quiet", "--me"});
        comes_true([this] { return jobs("JobID").empty(); });
    } catch (const std::exception& error) {
        std::fputs(error.what(), stderr);
    }
    shut_down();
}

std::string PrivateSlurm::configuration() const {
    const auto folder = folder_.string();
    return fmt::format(slurm_conf_text, fmt::arg("controller_port", ports_[0]), fmt::arg("node_port", ports_[1]),
                       fmt::arg("user", user_name()), fmt::arg("folder", folder),
                       fmt::arg("qos", accounting_ ? "QOS=gpu" : "")) +
           (accounting_ ? fmt::format(accounting_text, fmt::arg("port", ports_[2]), fmt::arg("folder", folder)) : "");
}

void PrivateSlurm::start_accounting() {
    const auto socket = folder_ / "mariadb.socket";
    // slurmdbd finds a user's limits with a stored procedure, which needs the system tables.
    ask("mariadb-install-db", {"--no-defaults", "--skip-test-db", "--force", "--innodb-flush-method=nosync",
                               "--user=" + user_name(), "--datadir=" + (folder_ / "database").string()});
    start("mariadbd", {"--no-defaults", "--skip-networking", "--innodb-flush-method=nosync", "--user=" + user_name(),
                       "--socket=" + socket.string(), "--datadir=" + (folder_ / "database").string()});
    comes_true([&] { return fs::exists(socket); });
    write_file(folder_ / "slurmdbd.conf",
               fmt::format(slurmdbd_conf_text, fmt::arg("port", ports_[2]), fmt::arg("user", user_name()),
                           fmt::arg("folder", folder_.string())));
    fs::permissions(folder_ / "slurmdbd.conf", fs::perms::owner_read | fs::perms::owner_write);
    const Variable database("MYSQL_UNIX_PORT", socket);
    start("slurmdbd", {"-D"});
    comes_true([this] { return !listening_addresses().empty(); });
    for (const auto& change : {std::string("add cluster private"), std::string("add account lab"),
                               "add user " + user_name() + " account=lab", std::string("add qos gpu")}) {
        ask("sacctmgr", split("--immediate " + change, ' '));
    }
}

void PrivateSlurm::start(const std::string& daemon, const std::vector<std::string>& arguments) {
    daemons_.emplace(daemon, Command{.program = *find_daemon(daemon),
                                     .arguments = arguments,
                                     .log = folder_ / "daemons.log",
                                     .environment = {{"LD_PRELOAD", LOOPBACK_HOST}}});
}

void PrivateSlurm::stop(const std::string& daemon, int signal) {
    if (const auto entry = daemons_.extract(daemon)) {
        entry.mapped().send(signal);
        entry.mapped().wait();
    }
}

void PrivateSlurm::shut_down() {
    for (const char* daemon : {"slurmd", "slurmctld", "slurmdbd", "mariadbd", "munged"}) {
        // An orderly end takes seconds, to save a state that nobody will read.
        stop(daemon, SIGKILL);
    }
    std::error_code ignored;
    fs::remove_all(folder_, ignored);
}

void PrivateSlurm::stop_controller() {
    stop("slurmctld", SIGTERM);
}

void PrivateSlurm::start_controller() {
    const auto before = listening_addresses().size();
    start("slurmctld", {"-D"});
    comes_true([&] { return listening_addresses().size() > before; });
}

std::vector<std::string> PrivateSlurm::ask(const std::string& program,
                                           const std::vector<std::string>& arguments) const {
    const auto reply = capture({.program = find_program(program).value(),
                                .arguments = arguments,
                                .environment = {{"SLURM_CONF", folder_ / "slurm.conf"}},
                                .dropped_variables = {"SQUEUE_"}});
    if (!reply.succeeded()) {
        throw std::runtime_error(reply.complaint());
    }
    std::vector<std::string> lines;
    for (const auto& line : split(reply.output, '\n')) {
        lines.emplace_back(trimmed(line));
    }
    std::erase(lines, "");
    return lines;
}

std::vector<std::string> PrivateSlurm::jobs(const std::string& format, bool ended_too) const {
    std::vector<std::string> arguments = {"--noheader", "--array", "--Format=" + format};
    if (ended_too) {
        arguments.emplace_back("--states=all");
    }
    return ask("squeue", arguments);
}

std::vector<std::string> PrivateSlurm::listening_addresses() const {
    std::vector<std::string> addresses;
    for (const char* table : {"/proc/net/tcp", "/proc/net/tcp6"}) {
        for (const auto& line : split(fs::exists(table) ? read_file(table) : "", '\n')) {
            auto fields = split(line, ' ');
            std::erase(fields, "");
            const auto is_its_port = [&](int port) { return fields[1].ends_with(fmt::format(":{:04X}", port)); };
            if (fields.size() > 3 && fields[3] == "0A" && std::ranges::any_of(ports_, is_its_port)) {
                addresses.push_back(split(fields[1], ':').front());
            }
        }
    }
    return addresses;
}

} // namespace eigenscope::test
