#include "tests/cluster/on_slurm.hpp"

#include "core/base/strings.hpp"

#include <csignal>
#include <fstream>
#include <thread>

namespace eigenscope::test {

void LongRuns::await_step(std::size_t step) const {
    await([&] {
        return store::Workspace::exists(bench / "ws") && !workspace().run_ids().empty() &&
               history_of(only_run()).steps.size() >= step;
    });
}

void LongRuns::signal_engine(int signal) const {
    // A job trains one run, and a queue's worker takes run after run.
    const auto of_job = std::string("train") + '\0' + workspace().run(only_run().id).path().string() + '\0';
    const auto of_worker = std::string("work") + '\0' + "--" + '\0' + workspace().path().string() + '\0';
    for (const auto& process : std::filesystem::directory_iterator("/proc")) {
        std::string command;
        const auto id = parse_integer(process.path().filename().string());
        if (id && std::getline(std::ifstream(process.path() / "cmdline"), command) &&
            (command.ends_with(of_job) || command.ends_with(of_worker))) {
            ::kill(static_cast<pid_t>(*id), signal);
            return;
        }
    }
    throw std::runtime_error("the run has no engine");
}

void LongRuns::expect_the_local_results() const {
    succeed(run_arguments(parts.text(), "local"));
    const auto local = store::Workspace::open(bench / "local");
    ASSERT_EQ(workspace().run_ids(), local.run_ids());
    const auto losses_of = [](const store::RunFolder& folder) {
        std::vector<std::pair<int, double>> losses;
        for (const auto& event : store::read_history(folder.events_path()).steps) {
            losses.emplace_back(event.step, event.loss);
        }
        return losses;
    };
    for (const auto& run : workspace().read_runs()) {
        EXPECT_EQ(run.status, store::Status::finished) << run.error;
        EXPECT_EQ(losses_of(workspace().run(run.id)), losses_of(local.run(run.id)));
        const auto& metric = run.configuration.task.metric;
        EXPECT_EQ(run.score("eval", metric), local.read_run(run.id).score("eval", metric));
    }
}

void OnSlurm::SetUp() {
    if (!PrivateSlurm::is_installed()) {
        GTEST_SKIP() << "Slurm is not installed: Debian's slurmctld, slurmd, slurm-client and munge";
    }
    slurm = std::make_unique<PrivateSlurm>();
}

void OnSlurm::TearDown() {
    if (!slurm) {
        return;
    }
    const auto restarts = slurm->jobs("RestartCnt", true);
    int total = 0;
    for (const auto& count : restarts) {
        total += std::stoi(count);
    }
    RecordProperty("jobs", static_cast<int>(restarts.size()));
    RecordProperty("restarts", total);
    std::error_code missing;
    for (const auto& log : std::filesystem::directory_iterator(bench / "ws/slurm/logs", missing)) {
        if (HasFailure()) {
            std::cout << log.path() << '\n' << read_file(log.path());
        }
    }
}

OnSlurm::Arguments OnSlurm::submission(const Arguments& options) const {
    auto arguments = run_arguments(parts.text());
    arguments.insert(arguments.end(), {"--on", "slurm"});
    arguments.insert(arguments.end(), options.begin(), options.end());
    return arguments;
}

void OnSlurm::submit(Arguments options) const {
    options.emplace_back("--no-wait");
    succeed(submission(options));
}

Process OnSlurm::attend(const Arguments& options) const {
    return Process({.program = EIGENSCOPE_PROGRAM,
                    .arguments = submission(options),
                    .log = bench / "queue.log",
                    .detached = true});
}

std::vector<std::string> OnSlurm::statuses() const {
    std::vector<std::string> all;
    for (const auto& run : listed_runs()) {
        all.push_back(run["status"]);
    }
    return all;
}

void OnSlurm::await_empty_queue() const {
    await([this] {
        std::this_thread::sleep_for(std::chrono::milliseconds(100));
        return slurm->jobs("JobID").empty();
    });
}

void OnSlurm::open_shut_partition() const {
    slurm->ask("scontrol", {"update", "PartitionName=shut", "State=UP"});
}

std::vector<std::string> OnSlurm::tasks() const {
    auto ids = slurm->jobs("JobArrayID", true);
    std::erase_if(ids, [](const std::string& id) { return id.find('_') == std::string::npos; });
    return ids;
}

std::filesystem::path OnSlurm::job_log() const {
    const auto name =
        slurm->ask("squeue", {"-h", "--states=all", "-o", "%j", "-j", only_run().provenance["slurm_job"]});
    return bench / "ws/slurm/logs" / (name.at(0) + "-0.log");
}

} // namespace eigenscope::test
