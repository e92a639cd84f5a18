#include "tests/faults/faults.hpp"

#include "core/base/strings.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>

namespace eigenscope::test {

Faults::Faults() {
    // Orphans become this process's children, so that they can be waited for.
    ::prctl(PR_SET_CHILD_SUBREAPER, 1);
}

Faults::~Faults() {
    for (auto left = children_of(::getpid()); !left.empty(); left = children_of(::getpid())) {
        for (const pid_t child : left) {
            ::kill(child, SIGKILL);
            ::waitpid(child, nullptr, 0);
        }
    }
}

StudyParts Faults::study_of(const std::string& method, const std::string& storage) {
    return {.task = "train_size = 64\nlabel_noise = 0.1",
            .training = "epochs = 3\nbatch_size = 8\nlearning_rate = 1e-3\nmax_length = 32",
            .methods = fmt::format("[[method]]\n{}\n[storage]\n{}", method, storage)};
}

void Faults::unpack(const std::string& archive) const {
    std::filesystem::remove_all(bench / "model");
    const auto unpacked = call(EIGENSCOPE_CMAKE, {"-E", "chdir", bench.path(), EIGENSCOPE_CMAKE, "-E", "tar", "xf",
                                                  EIGENSCOPE_SOURCES "/tests/faults/" + archive});
    EXPECT_EQ(unpacked.status, 0) << unpacked.errors;
}

Process Faults::spawn(const std::filesystem::path& program, const Arguments& arguments, Environment environment,
                      const std::string& log_name) {
    environment.insert({{"OMP_NUM_THREADS", "1"},
                        {"MKL_NUM_THREADS", "1"},
                        {"QT_QPA_PLATFORM", "offscreen"},
                        {"XDG_CONFIG_HOME", bench / "home"},
                        {"HF_HUB_CACHE", bench / "home/hub"},
                        {"TMPDIR", bench.path()},
                        {"HF_HUB_OFFLINE", "1"}});
    return Process({.program = program,
                    .arguments = arguments,
                    .log = bench.write(log_name, ""),
                    .environment = environment,
                    .detached = true});
}

Process Faults::start_queue(const StudyParts& parts, const Environment& environment) {
    return spawn(EIGENSCOPE_PROGRAM, run_arguments(parts.text()), environment);
}

Process Faults::start_window(const StudyParts& parts, const Environment& environment) {
    return spawn(EIGENSCOPE_WINDOW, {EIGENSCOPE_PROGRAM, bench.write("study.toml", parts.text()), bench / "ws"},
                 environment, "window log");
}

CommandResult Faults::finish(const Process& process, const std::string& log_name) const {
    const auto exit = process.wait();
    return {.status = exit.signal != 0 ? -exit.signal : exit.status, .errors = read_file(bench / log_name)};
}

void Faults::await_all_processes() {
    await([] { return ::waitpid(-1, nullptr, WNOHANG) < 0; });
}

Environment Faults::under(const Fault& fault, const std::string& workspace_name) const {
    return {{"LD_PRELOAD", EIGENSCOPE_INJECTOR},
            {"FAULT_FOLDER", std::filesystem::weakly_canonical(bench / workspace_name).string() + '/'},
            {"FAULT_LOG", bench.write("changes", "")},
            {"FAULT_EFFECT", fault.effect},
            {"FAULT_AT", std::to_string(fault.at)},
            {"FAULT_PROGRAM", fault.program},
            {"FAULT_FILE", fault.file}};
}

std::vector<std::string> Faults::changes() const {
    std::vector<std::string> lines;
    std::ifstream log(bench / "changes");
    for (std::string line; std::getline(log, line);) {
        lines.emplace_back(trimmed(line));
    }
    return lines;
}

void Faults::lift_fault() const {
    std::filesystem::remove(bench / "changes");
}

Process Faults::start_and_hold(const StudyParts& parts, Environment environment) {
    // The engine is held after two snapshot events and then a few updates.
    constexpr std::size_t held_at = 8;
    environment.merge(under({.effect = "slow", .at = held_at, .file = "events.jsonl"}));
    const auto queue = start_queue(parts, environment);
    await([&] { return changes().size() >= held_at; });
    return queue;
}

store::RunFolder Faults::interrupt(const StudyParts& parts) {
    const auto queue = start_and_hold(parts);
    queue.send(SIGTERM);
    queue.wait();
    lift_fault();
    const auto runs = workspace().read_runs();
    const auto run = std::ranges::find(runs, store::Status::interrupted, &store::RunRecord::status);
    return workspace().run(runs.at(run - runs.begin()).id);
}

const Faults::Unbroken& Faults::unbroken(const StudyParts& parts) {
    const auto text = parts.text();
    if (!unbroken_.contains(text)) {
        std::filesystem::remove_all(bench / "unbroken");
        const auto answer = finish(spawn(EIGENSCOPE_PROGRAM, run_arguments(text, "unbroken"), under({}, "unbroken")));
        if (answer.status != 0) {
            throw std::runtime_error("the study fails by itself: " + answer.errors);
        }
        unbroken_[text] = {results_in(bench / "unbroken"), changes()};
    }
    return unbroken_.at(text);
}

void Faults::expect_recovery(const StudyParts& parts) {
    const auto answer = try_run(parts);
    EXPECT_EQ(answer.status, 0) << answer.errors;
    await_all_processes();
    EXPECT_EQ(differences(results_in(bench / "ws"), unbroken(parts).results), "");
}

std::vector<pid_t> children_of(pid_t parent) {
    std::vector<pid_t> children;
    for (const auto& process : std::filesystem::directory_iterator("/proc")) {
        const auto id = parse_integer(process.path().filename().string());
        std::ifstream status(id ? process.path() / "status" : "");
        for (std::string line; std::getline(status, line);) {
            if (line == fmt::format("PPid:\t{}", parent)) {
                children.push_back(static_cast<pid_t>(*id));
            }
        }
    }
    return children;
}

int count_from_environment(const char* name, int fallback) {
    const char* text = std::getenv(name);
    return text != nullptr ? static_cast<int>(parse_integer(text).value()) : fallback;
}

} // namespace eigenscope::test
