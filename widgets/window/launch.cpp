#include "widgets/window/launch.hpp"

#include "core/base/strings.hpp"
#include "widgets/figure/look.hpp"

#include <QDateTime>
#include <QFile>
#include <QProcess>

namespace eigenscope::widgets {
namespace {

constexpr std::string_view exit_prefix = "exit status ";

} // namespace

std::filesystem::path launch_detached(const std::filesystem::path& program, const std::vector<std::string>& arguments,
                                      const store::Workspace& workspace) {
    const QString time = QDateTime::currentDateTime().toString("yyyyMMdd-HHmmss-zzz");
    std::filesystem::path log = workspace.path() / "logs" / (time.toStdString() + ".log");
    std::filesystem::create_directories(log.parent_path());
    // A detached process reports to nobody, so a shell notes how it ended. Arguments reach it as words, never as code.
    QStringList words{"-c", qt(fmt::format(R"("$@"; printf '\n{}%d\n' $?)", exit_prefix)), "sh", qt(program.string())};
    for (const std::string& argument : arguments) {
        words << qt(argument);
    }
    QProcess process;
    process.setProgram("/bin/sh");
    process.setArguments(words);
    process.setStandardInputFile(QProcess::nullDevice());
    process.setStandardOutputFile(qt(log.string()), QIODevice::Append);
    process.setStandardErrorFile(qt(log.string()), QIODevice::Append);
    if (!process.startDetached()) {
        throw std::runtime_error(
            fmt::format("cannot start {}: {}", program.string(), process.errorString().toStdString()));
    }
    return log;
}

LaunchState read_launch(const std::filesystem::path& log) {
    constexpr qint64 tail_bytes = 4000;
    LaunchState state{log};
    QFile file(log);
    if (file.open(QIODevice::ReadOnly) && file.seek(std::max<qint64>(0, file.size() - tail_bytes))) {
        state.last_lines = split(file.readAll().toStdString(), '\n');
        // What follows the last newline is not whole yet.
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
