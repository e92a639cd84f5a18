// Times what must stay quick in the window, with real input events, and the longest that it stalls meanwhile.
// Usage: window_bench, or window_bench WORKSPACE ROUNDS to tour a copy of a workspace's pages and watch the memory.

#include "core/base/files.hpp"
#include "core/base/process.hpp"
#include "core/base/random.hpp"
#include "core/results/tables/study_results.hpp"
#include "core/store/events.hpp"
#include "tests/support/fixtures.hpp"
#include "widgets/pages/page.hpp"
#include "widgets/pages/panel_card.hpp"
#include "widgets/window/main_window.hpp"
#include "widgets/window/timeline.hpp"
#include "widgets/window/workspace_view.hpp"

#include <unistd.h>

#include <QTest>
#include <QtWidgets>
#include <fstream>

namespace eigenscope::widgets {
namespace {

namespace fs = std::filesystem;

store::Workspace many_runs(const std::filesystem::path& folder, int count) {
    store::Workspace workspace = store::Workspace::create(folder);
    store::StudyRecord study{.name = "many", .series = {"A", "B", "C", "D"}, .baseline = "A"};
    store::RunRecord run{{.method = "std", .total_steps = 80}, {.status = store::Status::finished, .step = 80}};
    run.configuration.task.splits["eval"].rows.hash = "rows";
    const store::Diversity diversity{
        256, std::vector(20, 1234.5678), {{5, 1.5}, {10, 1.5}, {20, 1.5}}, {{5, 1.5}, {10, 1.5}, {20, 1.5}}, 100.5};
    run.diversity["eval"] = run.pretrained_diversity["eval"] = {diversity, diversity};
    run.provenance["finished"] = "2026-01-01T00:00:00Z";
    // The load report is as long as BERT-base's, which makes up most of a run's record.
    run.load_report["loaded"].assign(200, "encoder.layer.10.attention.output.LayerNorm.weight");
    store::SplitSnapshot last{.set = {.label_names = {"a", "b"}}};
    for (int row = 0; row < 1000; ++row) {
        last.set.label.push_back(row % 2);
        last.set.prediction.push_back(row % 10 < 8 ? row % 2 : 1 - row % 2);
        last.index.push_back(row);
    }
    for (int index = 0; index < count; ++index) {
        if (index % 20 == 0) {
            study.conditions.push_back({.task = fmt::format("task {}", index / 20),
                                        .metric = "accuracy",
                                        .probe_rows = 256,
                                        .split_hashes = {{"eval", "rows"}}});
        }
        run.id = fmt::format("{:012x}", index);
        const int series = index / 5 % 4;
        run.seed = index % 5;
        run.scores["eval"] = {{"accuracy", 0.6 + series / 10.0 + index % 7 / 1000.0}, {"mcc", 0.6}};
        // The methods differ by more than their seeds do, so that the test behind the table's bold type has to read the
        // predictions.
        store::write_snapshot(workspace.run(run.id).snapshot_path(run.total_steps), run.total_steps, {{"eval", last}});
        write_file(workspace.run(run.id).log_path(), "\n");
        run.files = {{"engine.log", 1}};
        workspace.run(run.id).write(run);
        study.runs.push_back({run.id, study.conditions.size() - 1, study.series[series]});
    }
    workspace.write_study(study);
    return workspace;
}

/// Four methods of five seeds, each with 10,000 noisy updates.
store::Workspace long_runs(const fs::path& folder) {
    store::Workspace workspace = many_runs(folder, 20);
    Random random(0);
    for (const std::string& id : workspace.run_ids()) {
        store::EventWriter events(workspace.run(id).events_path(), 0);
        for (int step = 1; step <= 10'000; ++step) {
            const double loss = std::exp(-step / 4000.0 + 0.3 * random.normal());
            events.append(store::StepEvent{step, 2 * loss, loss, loss, 1000, 0.1, 2e-5, loss});
        }
    }
    return workspace;
}

fs::path dense_set(const fs::path& file, int count) {
    store::EmbeddingSet set{.cls = Matrix(count, 16), .label_names = {"a", "b", "c"}};
    Random random(0);
    for (int row = 0; row < count; ++row) {
        std::ranges::generate(set.cls.row(row), [&] { return random.normal(); });
        set.cls.row(row)[0] += row % 3 * 3;
        set.label.push_back(row % 3);
    }
    store::write_embedding_set(file, set);
    return file;
}

/// The window at 1366 × 768, with a heartbeat that shows how long its event loop is ever held.
class Session {
public:
    Session() {
        window.resize(1366, 740);
        window.show();
        QTest::qWait(100);
        QObject::connect(&heart_, &QTimer::timeout, [this] { longest_ = std::max(longest_, beat_.restart()); });
        heart_.start(1);
    }

    /// Prints the time until the window has caught up with the action.
    void time(const std::string& name, const std::function<void()>& action) {
        QElapsedTimer total;
        total.start();
        beat_.start();
        longest_ = 0;
        action();
        settle();
        fmt::print("{}: {} ms, longest stall {} ms\n", name, total.elapsed(), longest_);
    }

    static void wait_for(const std::function<bool()>& condition) {
        do {
            QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
            QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
        } while (!condition());
    }

    void settle() const {
        // It waits for several quiet turns of the event loop, since one piece of work may start the next.
        int quiet_turns = 0;
        wait_for([&] {
            quiet_turns = QThreadPool::globalInstance()->activeThreadCount() == 0 ? quiet_turns + 1 : 0;
            return quiet_turns > 5;
        });
    }

    template <typename Widget = QWidget>
    Widget& at(const QString& name) {
        wait_for([&] { return window.findChild<QWidget*>(name) != nullptr; });
        return dynamic_cast<Widget&>(*window.findChild<QWidget*>(name));
    }

    void open(const fs::path& path) {
        window.open_files({path});
        at("workspace_view");
    }

    MainWindow window{sibling_program("../../bin/eigenscope")};

private:
    QTimer heart_;
    QElapsedTimer beat_;
    qint64 longest_ = 0;
};

void time_pages(Session& session) {
    for (const PageMaker& page : page_makers()) {
        session.time(fmt::format("  {} page", page.title),
                     [&] { session.at<WorkspaceView>("workspace_view").show_page(page.name); });
    }
}

void time_opening(const fs::path& folder) {
    const store::Workspace workspace = many_runs(folder, 2000);
    Session session;
    session.time("read 2,000 run.json files, one by one", [&] {
        std::ranges::for_each(workspace.run_ids(), [&](const std::string& id) { workspace.read_run(id); });
    });
    for (const char* title : {"list them, with no cache", "list them again"}) {
        QElapsedTimer timer;
        timer.start();
        Session own;
        own.open(workspace.path());
        fmt::print("{}: {} ms\n", title, timer.elapsed());
        own.time("  their findings", [] {});
    }
    session.time("open them", [&] { session.open(workspace.path()); });
    session.time("the comparison table, from nothing",
                 [&] { results::table_named(results::open_source(workspace, "many"), "comparison"); });
    time_pages(session);
}

void time_export(Session& session, const fs::path& folder) {
    session.time("  export dialog", [&] { session.at<QAbstractButton>("export_page").click(); });
    session.time("  600 dpi", [&] { session.at<QDoubleSpinBox>("dpi").setValue(600); });
    for (const char* name : {"figure.png", "figure.pdf", "figure.svg", "figure.csv"}) {
        session.time("  file dialog", [&] { session.at<QAbstractButton>("export_figure").click(); });
        session.time(fmt::format("  {}", name), [&] {
            auto& field = session.at<QLineEdit>("fileNameEdit");
            field.setText(qt((folder / name).string()));
            QTest::keyClick(&field, Qt::Key_Return);
            Session::wait_for([&] { return fs::exists(folder / name); });
        });
    }
}

void time_curves(const fs::path& folder) {
    const store::Workspace workspace = long_runs(folder);
    QSettings().clear();
    Session session;
    session.time("open 20 runs of 10,000 steps", [&] {
        session.open(workspace.path());
        session.at<WorkspaceView>("workspace_view").show_page("training");
    });
    session.time("  smoothing", [&] { QTest::keyClick(&session.at("smoothing"), Qt::Key_Home); });
    time_export(session, folder);
}

void time_dragging(const fs::path& file) {
    constexpr int frames = 100;
    Session session;
    session.time("open and map 100,000 points", [&] {
        session.open(file);
        QTest::keyClick(&session.at("map_method"), Qt::Key_Down);
    });
    PanelView& view = session.at<PanelCard>("maps_0").view();
    QWindow* top = session.window.windowHandle();
    const auto place = [&](int frame) {
        const QPoint offset(100 * std::cos(frame / 16.0), 100 * std::sin(frame / 16.0));
        return view.mapTo(&session.window, view.rect().center() + offset);
    };
    for (const auto& [name, button] : {std::pair("pan", Qt::RightButton), {"lasso", Qt::LeftButton}}) {
        QElapsedTimer timer;
        timer.start();
        QTest::mousePress(top, button, {}, place(0));
        for (int frame = 0; frame < frames; ++frame) {
            QTest::mouseMove(top, place(frame));
            Session::wait_for([&] { return view.is_current(); });
        }
        fmt::print("  {} {} points at {} × {}: {:.0f} frames/s\n", name, view.panel()->scatter.points.size(),
                   view.width(), view.height(), frames * 1e9 / timer.nsecsElapsed());
        session.time("  release", [&] { QTest::mouseRelease(top, button, {}, place(frames)); });
    }
    fmt::print("  {}\n", session.at<QLabel>("example_count").text().toStdString());
}

double resident_megabytes() {
    std::ifstream status("/proc/self/statm");
    double size = 0;
    double pages = 0;
    status >> size >> pages;
    return pages * ::sysconf(_SC_PAGESIZE) / 1e6;
}

/// Each round touches the snapshots, as training would add them, so that nothing that was remembered can be reused.
void tour(const fs::path& folder, int rounds) {
    Session session;
    session.time("opening", [&] { session.open(folder); });
    time_pages(session);
    auto& view = session.at<WorkspaceView>("workspace_view");
    view.show_page("training");
    session.settle();
    time_export(session, folder.parent_path());
    view.show_page("maps");
    session.settle();
    for (const char* title : {"a first typed text", "a further typed text"}) {
        auto& field = session.at<QLineEdit>("typed_text");
        field.setText(title);
        session.time(title, [&] { QTest::keyClick(&field, Qt::Key_Return); });
    }
    for (int round = 1; round <= rounds; ++round) {
        for (const auto& entry : fs::recursive_directory_iterator(folder / "runs")) {
            fs::last_write_time(entry, fs::file_time_type::clock::now());
        }
        session.time(fmt::format("round {}, from {:.0f} MB", round, resident_megabytes()), [&] {
            for (const PageMaker& page : page_makers()) {
                view.show_page(page.name);
                for (const int move : {-1, -1, 2}) {
                    view.timeline().step_by(move);
                    session.settle();
                }
            }
        });
    }
}

} // namespace
} // namespace eigenscope::widgets

int main(int argument_count, char** arguments) {
    using namespace eigenscope;
    const test::ScratchFolder folder;
    std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);
    qputenv("XDG_CONFIG_HOME", folder.path().c_str());
    qputenv("XDG_CACHE_HOME", folder.path().c_str());
    qputenv("QT_QPA_PLATFORM", "offscreen");
    QCoreApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
    QCoreApplication::setOrganizationName("eigenscope");
    const QApplication application(argument_count, arguments);
    if (argument_count == 3) {
        std::filesystem::copy(arguments[1], folder / "copy", std::filesystem::copy_options::recursive);
        // Without this, saving the settings would wait for the copy to reach the disk.
        ::sync();
        widgets::tour(folder / "copy", QByteArray(arguments[2]).toInt());
    } else {
        widgets::time_opening(folder / "many");
        widgets::time_curves(folder / "long");
        widgets::time_dragging(widgets::dense_set(folder / "dense.h5", 100'000));
    }
    QThreadPool::globalInstance()->waitForDone();
}
