#include "core/launch/local/engine_reports.hpp"

#include "core/base/error.hpp"

#include <nlohmann/json.hpp>

#include <csignal>
#include <cstring>
#include <fstream>
#include <sstream>

namespace eigenscope::launch {
namespace {

bool is_request_to_end(int signal) {
    return signal == SIGTERM || signal == SIGINT || signal == SIGHUP;
}

std::string logged_cause(const store::RunFolder& folder, int status) {
    std::ostringstream log;
    log << std::ifstream(folder.log_path()).rdbuf();
    const auto cause = last_line(log.str());
    return cause.empty()
               ? fmt::format("the engine ended with status {} and could write no cause; the disk may be full", status)
               : cause;
}

} // namespace

Devices inspect_with_engine(const std::filesystem::path& engine, const std::vector<std::string>& arguments) {
    Command command{.program = engine, .arguments = arguments};
    command.arguments.insert(command.arguments.begin(), "inspect");
    const auto reply = capture(command);
    if (is_request_to_end(reply.exit.signal)) {
        throw Cancelled();
    }
    if (reply.exit.status == 2) {
        throw InputError("{}", last_line(reply.errors));
    }
    const auto found = nlohmann::json::parse(last_line(reply.output), nullptr, /*allow_exceptions=*/false);
    if (!reply.succeeded() || !found.is_object()) {
        throw std::runtime_error("the engine does not start: " + reply.complaint());
    }
    Devices devices{.unused_card = found.at("unused_card")};
    for (const auto& card : found.at("cards")) {
        devices.cards.push_back({card.at("uuid"), card.at("memory_bytes"), card.at("mode")});
    }
    return devices;
}

void record_crash(const store::Workspace& workspace, const std::string& id, Exit exit) {
    const auto folder = workspace.run(id);
    const auto lock = folder.try_lock();
    const auto status = workspace.read_run(id).status;
    if (!lock || (status != store::Status::queued && status != store::Status::running)) {
        return;
    }
    auto run = folder.read(lock);
    const bool ended_from_outside = exit.signal == SIGKILL || is_request_to_end(exit.signal);
    run.status = ended_from_outside ? store::Status::interrupted : store::Status::error;
    run.error = exit.signal == SIGKILL ? "the engine was killed, perhaps for lack of memory"
                : exit.signal != 0     ? fmt::format("the engine ended on a signal: {}", ::strsignal(exit.signal))
                                       : logged_cause(folder, exit.status);
    folder.write(run);
}

} // namespace eigenscope::launch
