#include "core/launch/slurm/client.hpp"

#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/base/process.hpp"
#include "core/base/strings.hpp"
#include "core/hub/settings.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <set>
#include <span>

namespace eigenscope::launch::slurm {
namespace {

constexpr std::array<std::string_view, 9> final_states = {
    "BOOT_FAIL", "CANCELLED", "COMPLETED", "DEADLINE", "FAILED", "NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED", "TIMEOUT"};

Command slurm_command(const std::string& name, std::vector<std::string> arguments) {
    const auto program = find_program(name);
    if (!program) {
        throw InputError("there is no {} on the PATH; do this on the cluster's login node, or run the study with "
                         "--on local",
                         name);
    }
    // The user's own filters would hide jobs, and a job's own size would pass to those that it submits.
    return {.program = *program,
            .arguments = std::move(arguments),
            .dropped_variables = {"SQUEUE_", "SCANCEL_", "SLURM_ARRAY_", "SLURM_CPUS_", "SLURM_MEM_", "SLURM_JOB",
                                  "SLURM_RESTART_COUNT"}};
}

std::string ask(const std::string& name, std::vector<std::string> arguments, const std::stop_token& stop = {}) {
    const auto reply = capture(slurm_command(name, std::move(arguments)), stop);
    if (!reply.succeeded()) {
        throw Unreachable(fmt::format("{} failed: {}", name, reply.complaint()));
    }
    return reply.output;
}

/// Finds a value among lines or items of the form "name = value".
std::string value_named(std::string_view text, char separator, std::string_view name) {
    for (const auto& entry : split(text, separator)) {
        if (const auto equals = entry.find('=');
            equals != std::string::npos && trimmed(std::string_view(entry).substr(0, equals)) == name) {
            return std::string(trimmed(std::string_view(entry).substr(equals + 1)));
        }
    }
    return {};
}

} // namespace

bool Listing::has_ended() const {
    return std::ranges::count(final_states, state) > 0;
}

bool is_installed() {
    return find_program("squeue").has_value();
}

Cluster describe_cluster(const std::stop_token& stop) {
    const auto configuration = ask("scontrol", {"show", "config"}, stop);
    const auto indices = parse_integer(value_named(configuration, '\n', "MaxArraySize"));
    if (!indices) {
        throw Unreachable("`scontrol show config` does not give MaxArraySize");
    }
    const auto tasks =
        parse_integer(value_named(value_named(configuration, '\n', "SchedulerParameters"), ',', "max_array_tasks"));
    return {value_named(configuration, '\n', "ClusterName"),
            static_cast<std::size_t>(std::min(*indices, tasks.value_or(*indices)))};
}

std::vector<Listing> list_jobs(const std::vector<std::string>& names, const std::stop_token& stop) {
    std::vector<Listing> listings;
    if (names.empty()) {
        return listings;
    }
    const auto output = ask(
        "squeue",
        {"--noheader", "--all", "--array", "--states=all", "--name=" + join(names, ","), "--format=%j|%F|%K|%T|%P|%r"},
        stop);
    for (const auto& line : split(output, '\n')) {
        if (const auto fields = split(line, '|'); fields.size() >= 6) {
            listings.push_back({fields[0], fields[1], parse_integer(fields[2]), fields[3], fields[5], fields[4]});
        }
    }
    return listings;
}

bool demands_minimum(const std::string& job) {
    try {
        const auto place = split(last_line(ask("squeue", {"--noheader", "--jobs=" + job, "--format=%q,%P"})), ',');
        std::set<std::string> names = {place.front()};
        for (const auto& partition : std::span(place).subspan(1)) {
            names.insert(value_named(ask("scontrol", {"--oneliner", "show", "partition", partition}), ' ', "QoS"));
        }
        // Each QOS has one line, which starts like "QOS=gpu(2)".
        const auto lines = split(ask("scontrol", {"--oneliner", "show", "assoc_mgr", "flags=qos"}), '\n');
        return std::ranges::any_of(lines, [&](const std::string& line) {
            return names.contains(split(value_named(line, ' ', "QOS"), '(').front()) &&
                   !value_named(line, ' ', "MinTRESPJ").empty();
        });
    } catch (const Unreachable&) {
        return false;
    }
}

std::vector<std::string> job_environment() {
    // Compute nodes are often offline, and all that a job needs has been fetched.
    std::vector<std::string> variables = {"HF_HUB_OFFLINE=1",
                                          "HF_HUB_CACHE=" + hub::settings_from_environment().cache.string(),
                                          "XDG_CACHE_HOME=" + std::filesystem::absolute(user_cache_folder()).string()};
    // These variables are needed for the engine's libraries, and for the sbatch that a follow-up job calls.
    constexpr std::array passed = {"PATH=", "LD_LIBRARY_PATH=", "SLURM_CONF=", "SLURM_CONF_SERVER=", "SBATCH_"};
    for (char** variable = environ; *variable != nullptr; ++variable) {
        const std::string_view setting = *variable;
        const bool has_plain_name = setting.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ_") == setting.find('=');
        if (has_plain_name &&
            std::ranges::any_of(passed, [&](const char* start) { return setting.starts_with(start); })) {
            variables.emplace_back(setting);
        }
    }
    return variables;
}

std::string submit_job(const std::vector<std::string>& arguments, int lock) {
    auto command = slurm_command("sbatch", arguments);
    command.arguments.insert(command.arguments.begin(), "--parsable");
    command.inherited = lock;
    command.detached = true;
    const auto reply = capture(command);
    auto job = split(last_line(reply.output), ';').front();
    if (!reply.succeeded() || !parse_integer(job)) {
        for (const char* sign : {"Unable to contact slurm controller", "Socket timed out"}) {
            if (reply.errors.find(sign) != std::string::npos) {
                throw Unreachable("sbatch failed: " + reply.complaint());
            }
        }
        throw InputError("sbatch refused: {}", reply.complaint());
    }
    return job;
}

void cancel_jobs(const std::vector<std::string>& jobs) {
    if (!jobs.empty()) {
        auto arguments = jobs;
        arguments.insert(arguments.begin(), "--quiet");
        ask("scancel", arguments);
    }
}

void requeue_job(const std::string& job) {
    const auto command = slurm_command("scontrol", {"requeue", job});
    // Slurm ends the job as it requeues it, and may kill scontrol with it before scontrol has answered.
    if (const auto reply = capture(command); !reply.succeeded() && reply.exit.signal == 0) {
        throw Unreachable("scontrol failed: " + reply.complaint());
    }
}

} // namespace eigenscope::launch::slurm
