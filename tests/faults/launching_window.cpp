// The real window, with a scripted user: launching_window PROGRAM STUDY WORKSPACE launches the study as the form does,
// and then keeps renaming the first run, so that the window has writes of its own.

#include "core/results/runs/contents.hpp"
#include "widgets/form/study_form.hpp"
#include "widgets/window/main_window.hpp"

#include <QApplication>
#include <QTimer>

int main(int argument_count, char** arguments) {
    using namespace eigenscope;
    if (argument_count != 4) {
        return 2;
    }
    const std::vector<std::filesystem::path> paths(arguments + 1, arguments + argument_count);
    const QApplication application(argument_count, arguments);
    QApplication::setOrganizationName("eigenscope");
    widgets::MainWindow window(paths[0]);
    window.show();
    window.open_files({paths[1]});
    Q_EMIT window.findChild<form::StudyForm*>()->launch_requested(paths[1].c_str(), paths[2].c_str());

    QTimer renaming;
    QObject::connect(&renaming, &QTimer::timeout, [&, count = 0]() mutable {
        if (store::Workspace::exists(paths[2])) {
            const auto workspace = store::Workspace::open(paths[2]);
            if (const auto ids = workspace.run_ids(); !ids.empty()) {
                workspace.rename_run(ids.front(), "name " + std::to_string(++count));
            }
        }
    });
    renaming.start(std::chrono::milliseconds(100));
    return QApplication::exec();
}
