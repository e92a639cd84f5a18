#include "widgets/window/application.hpp"

#include "core/base/process.hpp"
#include "core/launch/inference/inference.hpp"
#include "core/results/report/report.hpp"
#include "widgets/plot/export.hpp"
#include "widgets/window/main_window.hpp"

#include <QApplication>
#include <QThreadPool>
#include <clocale>
#include <cstdlib>

namespace eigenscope::widgets {
namespace {

/// Qt keeps references to its arguments, so they must outlive the application.
struct Application {
    std::string program = "eigenscope";
    std::string option = "-platform";
    std::string platform = "offscreen";
    std::array<char*, 4> arguments{program.data(), option.data(), platform.data(), nullptr};
    int count;
    QApplication qt_application;

    explicit Application(bool on_screen) : count(on_screen ? 1 : 3), qt_application(count, arguments.data()) {
        QApplication::setOrganizationName("eigenscope");
        QApplication::setApplicationName("eigenscope");
        // Qt has just taken the user's locale, and libraries that print numbers would follow it.
        std::setlocale(LC_NUMERIC, "C");
    }
};

} // namespace

bool is_built() {
    return true;
}

bool has_display() {
    return !qEnvironmentVariableIsEmpty("DISPLAY") || !qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY");
}

void show_window(const WindowRequest& request) {
    if (!request.workspace.empty() && !request.start_demo) {
        store::Workspace::open(request.workspace);
    }
    if (!has_display() && qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM")) {
        throw InputError("there is no display for the window; `eigenscope --help` lists the commands that need none");
    }
    const Application application(true);
    {
        MainWindow window(sibling_program("eigenscope"));
        window.show();
        if (request.start_demo) {
            window.start_demo(request.workspace);
        } else if (!request.workspace.empty()) {
            window.open_workspace(request.workspace);
        }
        QApplication::exec();
    }
    QThreadPool::globalInstance()->waitForDone();
}

void write_report(const store::Workspace& workspace, const std::filesystem::path& out, const std::string& study,
                  const Progress& progress, bool with_texts) {
    launch::Inference inference(workspace);
    with_painter([&](const results::Painter& painter) {
        results::write_report_files(workspace, out, study, painter, inference.layer_provider(),
                                    with_texts ? results::Texts::included : results::Texts::left_out, progress);
    });
}

void with_painter(const std::function<void(const results::Painter&)>& work) {
    const Application application(false);
    work({encode_figure, glyph_warning});
}

} // namespace eigenscope::widgets
