#include "core/analysis/projection/density.hpp"
#include "core/base/random.hpp"
#include "core/results/runs/contents.hpp"
#include "tests/support/fixtures.hpp"
#include "widgets/pages/map_view.hpp"

#include <QApplication>
#include <QElapsedTimer>
#include <QTest>
#include <algorithm>
#include <cmath>

// Times the frames of a map of a million points while the pointer hovers, pans and draws a lasso. It needs a display.
namespace eigenscope::widgets {

namespace {

std::shared_ptr<Panel> million_points() {
    constexpr std::size_t count = 1'000'000;
    const auto panel = std::make_shared<Panel>(Panel{.kind = PanelKind::scatter});
    Scatter& scatter = panel->scatter;
    scatter.split = spec::eval_split;
    scatter.rows = std::make_shared<std::vector<store::Row>>(count, store::Row{.text = "a text"});
    Random random(1);
    for (std::size_t point = 0; point < count; ++point) {
        const int cluster = static_cast<int>(random.below(20));
        scatter.points.push_back({static_cast<float>(cluster * std::cos(cluster) + random.normal()),
                                  static_cast<float>(cluster * std::sin(cluster) + random.normal())});
        scatter.examples.push_back(static_cast<std::int64_t>(point));
        scatter.groups.push_back(cluster % 4);
    }
    for (int colour = 0; colour < 4; ++colour) {
        scatter.keys.push_back({.label = "a label", .colour = colour, .of_rows = true});
    }
    scatter.contours = analysis::density_contours(scatter.points);
    for (const analysis::Region& region : analysis::regions_of(scatter.points)) {
        scatter.regions.push_back({region.peak, region.bandwidth, "three, region, words", "three, region, words"});
    }
    return panel;
}

/// A frame is one move of the pointer, and the painting that follows it.
void time_frames(std::string_view name, MapView& view, Qt::MouseButton button) {
    constexpr int frames = 300;
    const auto place_at = [&](int frame) {
        return view.rect().center() + QPoint(200 * std::cos(frame / 50.0), 200 * std::sin(frame / 50.0));
    };
    if (button != Qt::NoButton) {
        QTest::mousePress(view.windowHandle(), button, {}, place_at(0));
    }
    std::vector<double> milliseconds;
    for (int frame = 0; frame < frames; ++frame) {
        QElapsedTimer timer;
        timer.start();
        QTest::mouseMove(view.windowHandle(), place_at(frame));
        view.repaint();
        milliseconds.push_back(static_cast<double>(timer.nsecsElapsed()) / 1e6);
        QTest::qWait(std::max(0, 16 - static_cast<int>(timer.elapsed())));
    }
    QElapsedTimer settling;
    settling.start();
    if (button != Qt::NoButton) {
        QTest::mouseRelease(view.windowHandle(), button, {}, place_at(frames));
    }
    std::ignore = QTest::qWaitFor([&] { return view.is_current(); });
    std::ranges::sort(milliseconds);
    fmt::print("{}: median {:.1f} ms, 99th percentile {:.1f} ms; the picture is whole {} ms after the end\n", name,
               milliseconds[frames / 2], milliseconds[frames * 99 / 100], settling.elapsed());
}

} // namespace

} // namespace eigenscope::widgets

int main(int count, char** arguments) try {
    using namespace eigenscope;
    const QApplication application(count, arguments);
    const test::ScratchFolder folder;
    const auto workspace = store::Workspace::create(folder.path());
    widgets::ViewState state(workspace, results::read_contents(workspace), "eigenscope");
    widgets::MapView view(state);
    view.resize(900, 700);
    view.set_panel(widgets::million_points());
    view.show();
    std::ignore = QTest::qWaitFor([&] { return view.is_current(); });
    widgets::time_frames("Hover", view, Qt::NoButton);
    widgets::time_frames("Pan", view, Qt::RightButton);
    widgets::time_frames("Lasso", view, Qt::LeftButton);
} catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 1;
}
