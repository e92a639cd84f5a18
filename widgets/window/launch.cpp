#include "widgets/window/launch.hpp"

#include "core/base/process.hpp"
#include "core/base/strings.hpp"

#include <fmt/format.h>

#include <QDateTime>
#include <QFile>
#include <cstring>
#include <fstream>
#include <thread>

namespace eigenscope::widgets {
namespace {

constexpr std::string_view exit_prefix = "exit status ";

} // namespace

std::filesystem::path launch_detached(const std::filesystem::path& program, const std::vector<std::string>& arguments,
                                      const store::Workspace& workspace) {
    const QString time = QDateTime::currentDateTime().toString("yyyyMMdd-HHmmss-zzz");
    std::filesystem::path log = workspace.path() / "logs" / (time.toStdString() + ".log");
    std::filesystem::create_directories(log.parent_path());
    const Process process({.program = program, .arguments = arguments, .log = log, .detached = true});
    // The thread ends with the command or with the window, after which nobody asks how the command ended.
    std::thread([process, log] {
        const auto exit = process.wait();
        std::ofstream file(log, std::ios::app);
        if (exit.signal != 0) {
            file << "\nThe command was ended by a signal: " << ::strsignal(exit.signal);
        }
        file << fmt::format("\n{}{}\n", exit_prefix, exit.status);
    }).detach();
    return log;
}

LaunchState read_launch(const std::filesystem::path& log) {
    constexpr qint64 tail_bytes = 4000;
    LaunchState state{log};
    QFile file(log);
    if (file.open(QIODevice::ReadOnly) && file.seek(std::max<qint64>(0, file.size() - tail_bytes))) {
        state.last_lines = split(file.readAll().toStdString(), '\n');
        // The text after the last newline is an incomplete line.
        state.last_lines.pop_back();
        std::erase(state.last_lines, "");
    }
    if (!state.last_lines.empty() && state.last_lines.back().starts_with(exit_prefix)) {
        state.exit_status = parse_integer(state.last_lines.back().substr(exit_prefix.size()));
        state.last_lines.pop_back();
    }
    return state;
}

} // namespace eigenscope::widgets
