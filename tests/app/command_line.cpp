#include "tests/app/command_line.hpp"

#include <thread>

namespace eigenscope::test {
namespace {

/// The tiny model gains nothing from threads, and loses much where tests share cores.
const std::map<std::string, std::string> one_thread = {{"OMP_NUM_THREADS", "1"}, {"MKL_NUM_THREADS", "1"}};

} // namespace

CommandResult CommandLine::call(const std::filesystem::path& program, const Arguments& arguments) const {
    const Command command{program, arguments, bench.write("errors", ""), bench / "output", one_thread};
    const auto exit = Process(command).wait();
    return {exit.signal != 0 ? -exit.signal : exit.status, read_file(command.output), read_file(command.log)};
}

std::string CommandLine::succeed(const Arguments& arguments) const {
    const auto answer = eigenscope(arguments);
    EXPECT_EQ(answer.status, 0) << answer.errors;
    return answer.output;
}

CommandLine::Arguments CommandLine::run_arguments(const std::string& study_text,
                                                  const std::string& workspace_name) const {
    return {"run", bench.write("study.toml", study_text), "--workspace", bench / workspace_name};
}

Process CommandLine::start(const StudyParts& parts) const {
    return Process({.program = EIGENSCOPE_PROGRAM,
                    .arguments = run_arguments(parts.text()),
                    .log = bench / "queue.log",
                    .environment = one_thread,
                    .detached = true});
}

nlohmann::json CommandLine::listed_runs() const {
    return nlohmann::json::parse(succeed({"runs", bench / "ws", "--json"}));
}

store::RunRecord CommandLine::run_of(const std::string& method) const {
    auto runs = workspace().read_runs();
    std::erase_if(runs, [&](const store::RunRecord& run) { return run.method != method; });
    EXPECT_EQ(runs.size(), 1U) << method;
    return runs.at(0);
}

store::History CommandLine::history_of(const store::RunRecord& run) const {
    return store::read_history(workspace().run(run.id).events_path());
}

void CommandLine::await(const std::function<bool()>& condition) {
    const auto deadline = std::chrono::steady_clock::now() + patience;
    while (!condition()) {
        if (std::chrono::steady_clock::now() > deadline) {
            throw std::runtime_error("the awaited condition never came true");
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
}

} // namespace eigenscope::test
