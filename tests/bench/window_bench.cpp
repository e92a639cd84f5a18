// Times what must stay quick in the window: panning and lassoing 100,000 points, and opening 1,000 runs.

#include "core/base/random.hpp"
#include "tests/support/fixtures.hpp"
#include "widgets/views/map_view.hpp"
#include "widgets/window/main_window.hpp"

#include <fmt/format.h>

#include <QApplication>
#include <QElapsedTimer>
#include <QListView>
#include <QTest>
#include <QThreadPool>
#include <cmath>

namespace eigenscope::widgets {
namespace {

store::Workspace many_runs(const std::filesystem::path& folder, int count) {
    store::Workspace workspace = store::Workspace::create(folder);
    store::StudyRecord study{.name = "many", .series = {"A", "B", "C", "D"}};
    store::RunRecord run{.method = "std", .status = store::Status::finished, .step = 80, .total_steps = 80};
    // As long a load report as BERT-base has, which is most of a run's record.
    run.load_report["loaded"].assign(200, "encoder.layer.10.attention.output.LayerNorm.weight");
    for (int index = 0; index < count; ++index) {
        if (index % 20 == 0) {
            study.conditions.push_back({.task = fmt::format("task {}", index / 20)});
        }
        run.id = fmt::format("{:012x}", index);
        run.seed = index % 5;
        workspace.run(run.id).write(run);
        study.runs.push_back({run.id, study.conditions.size() - 1, study.series[index / 5 % 4]});
    }
    workspace.write_study(study);
    return workspace;
}

void time_opening(const store::Workspace& workspace) {
    MainWindow window("eigenscope");
    window.resize(1366, 740);
    window.show();
    QCoreApplication::processEvents();
    QElapsedTimer total;
    total.start();
    window.open_workspace(workspace.path());
    qint64 longest_stall = 0;
    for (bool listed = false; !listed;) {
        listed = window.findChild<QListView*>("runs") != nullptr;
        const qint64 before = total.elapsed();
        QCoreApplication::processEvents();
        longest_stall = std::max(longest_stall, total.elapsed() - before);
        QThread::msleep(1);
    }
    fmt::print("open 1,000 runs: {} ms, longest stall {} ms\n", total.elapsed(), longest_stall);
}

std::shared_ptr<Panel> dense_scatter(int count) {
    auto panel = std::make_shared<Panel>(Panel{.kind = PanelKind::scatter});
    panel->scatter = {.split = "eval",
                      .rows = std::make_shared<std::vector<store::Row>>(count),
                      .keys = {{"a", 0}, {"b", 1}, {"c", 2}}};
    Random random(0);
    for (int point = 0; point < count; ++point) {
        panel->scatter.points.push_back(
            {static_cast<float>(random.normal() + point % 3 * 3), static_cast<float>(random.normal())});
        panel->scatter.examples.push_back(point);
        panel->scatter.groups.push_back(point % 3);
    }
    return panel;
}

void time_dragging(const store::Workspace& workspace) {
    constexpr int frames = 100;
    ViewState state(workspace, read_contents(workspace));
    MapView view(state);
    view.set_panel(dense_scatter(100'000));
    view.resize(1000, 700);
    view.show();
    for (const auto& [name, button] : {std::pair("pan", Qt::RightButton), {"lasso", Qt::LeftButton}}) {
        QCoreApplication::processEvents();
        QElapsedTimer timer;
        timer.start();
        QTest::mousePress(view.windowHandle(), button, {}, {600, 350});
        for (int frame = 0; frame < frames; ++frame) {
            QTest::mouseMove(view.windowHandle(),
                             QPoint(500 + 100 * std::cos(frame / 16.0), 350 + 100 * std::sin(frame / 16.0)));
            QCoreApplication::processEvents();
        }
        const double rate = frames * 1e9 / timer.nsecsElapsed();
        timer.restart();
        QTest::mouseRelease(view.windowHandle(), button, {}, {600, 350});
        QCoreApplication::processEvents();
        fmt::print("{} 100,000 points: {:.0f} frames/s, {} ms on release\n", name, rate, timer.elapsed());
    }
}

} // namespace
} // namespace eigenscope::widgets

int main(int argument_count, char** arguments) {
    using namespace eigenscope;
    const test::ScratchFolder folder;
    qputenv("XDG_CONFIG_HOME", folder.path().c_str());
    qputenv("QT_QPA_PLATFORM", "offscreen");
    const QApplication application(argument_count, arguments);
    const store::Workspace workspace = widgets::many_runs(folder / "workspace", 1000);
    widgets::time_opening(workspace);
    widgets::time_dragging(workspace);
    QThreadPool::globalInstance()->waitForDone();
}
