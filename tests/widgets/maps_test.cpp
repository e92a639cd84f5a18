#include "core/analysis/measures/drift.hpp"
#include "core/base/files.hpp"
#include "core/base/random.hpp"
#include "core/base/strings.hpp"
#include "core/store/predictions.hpp"
#include "tests/widgets/window_fixture.hpp"

#include <QAbstractItemModelTester>
#include <QMimeData>
#include <QTableView>
#include <QTextBrowser>
#include <QToolTip>

namespace eigenscope::test {
namespace {

using testing::HasSubstr;

class Maps : public Window {
protected:
    void open_maps() {
        open_finished_study();
        show_page("Maps");
        click("map_grid");
        for (int pane = 0; pane < 6; ++pane) {
            panel(QString("maps_%1").arg(pane));
        }
    }

    void wait_for_listed(std::size_t count) {
        wait_until([&] { return std::cmp_equal(at<QTableView>("examples").model()->rowCount(), count); });
    }

    std::filesystem::path random_set(const std::string& name, std::size_t rows, std::uint64_t seed) {
        store::EmbeddingSet set{.cls = Matrix(rows, 8), .label = std::vector(rows, -1)};
        std::ranges::generate(set.cls.values, [random = Random(seed)]() mutable { return random.normal(); });
        store::write_embedding_set(bench / name, set);
        return bench / name;
    }

    void drop(const std::vector<std::filesystem::path>& files) {
        QMimeData data;
        QList<QUrl> urls;
        for (const auto& file : files) {
            urls << QUrl::fromLocalFile(widgets::qt(file.string()));
        }
        data.setUrls(urls);
        QDragEnterEvent enter({5, 5}, Qt::CopyAction, &data, Qt::LeftButton, {});
        QDropEvent release({5, 5}, Qt::CopyAction, &data, Qt::LeftButton, {});
        QApplication::sendEvent(window->windowHandle(), &enter);
        QApplication::sendEvent(window->windowHandle(), &release);
    }
};

/// A whole-pixel x near the middle of the plot that is not close to any point.
double clear_divide(const widgets::Scatter& scatter, const widgets::Frame& frame) {
    double divide = std::round(frame.area.center().x());
    const auto touches = [&](auto point) { return std::abs(frame.to_canvas(point.x, point.y).x() - divide) < 1.1; };
    while (std::ranges::any_of(scatter.points, touches)) {
        ++divide;
    }
    return divide;
}

TEST_F(Maps, ALassoSelectsEverywhere) {
    open_maps();
    const QAbstractItemModelTester tester(at<QTableView>("examples").model(),
                                          QAbstractItemModelTester::FailureReportingMode::Fatal);
    widgets::PanelView& map = view("maps_1");
    const widgets::Scatter scatter = map.panel()->scatter;
    const QRectF area = map.frame().area;
    const double divide = clear_divide(scatter, map.frame());
    std::vector<bool> left(scatter.rows->size());
    for (std::size_t point = 0; point < scatter.points.size(); ++point) {
        left[scatter.examples[point]] = map.frame().to_canvas(scatter.points[point].x, 0).x() < divide;
    }
    wait_until([&] { return view("maps_5").is_current(); });
    const QImage other_before = view("maps_5").grab().toImage();
    const QPolygonF left_half{area.topLeft(), {divide, area.top()}, {divide, area.bottom()}, area.bottomLeft()};
    drag(map, left_half);
    EXPECT_EQ(state().selection().examples, left);
    wait_until([&] { return view("maps_5").is_current(); });
    EXPECT_NE(view("maps_5").grab().toImage(), other_before);
    const std::size_t selected = std::count(left.begin(), left.end(), true);
    wait_for_listed(selected);
    click("export_examples");
    const std::vector<std::string> lines = split(save_as("examples.csv"), '\n');
    EXPECT_EQ(lines.size(), selected + 2);
    EXPECT_THAT(lines[0], HasSubstr("[MEAN] y"));

    click("box");
    drag(map, {{divide, area.top()}, area.bottomRight()}, Qt::ShiftModifier);
    wait_for_listed(left.size());
    drag(map, {area.topLeft(), {divide, area.bottom()}}, Qt::ControlModifier);
    left.flip();
    EXPECT_EQ(state().selection().examples, left);

    click("clear_selection");
    type(at("search_examples"), "GOOD");
    wait_for_listed(std::ranges::count_if(
        *scatter.rows, [](const store::Row& row) { return (row.text + row.label).find("good") != std::string::npos; }));
    click(map, map.frame().to_canvas(scatter.points[0].x, scatter.points[0].y));
    wait_until([&] { return at<QTextBrowser>("map_details").toPlainText().contains("of its 10 nearest neighbours"); });
}

TEST_F(Maps, PanesShowWhatIsChosen) {
    open_maps();
    const store::RunRecord run = run_of("std", 1);
    const store::RunFolder folder = workspace().run(run.id);
    const store::EmbeddingSet last = store::read_snapshot(folder.snapshot_path(run.total_steps), "eval").set;
    const analysis::Map first_drawn = panel("maps_1").scatter.points;
    pick(at("colour_by"), "Error");
    for (std::size_t point = 0; point < last.label.size(); ++point) {
        ASSERT_EQ(panel("maps_1").scatter.groups.at(point), last.prediction[point] != last.label[point]);
    }
    pick(at("colour_by"), "Neighbour retention");
    EXPECT_THAT(panel("maps_0").values, testing::Each(1));

    click(at("pane_settings", &at("maps_2")));
    pick(at("Run"), "STD++, seed 1");
    QTest::keyClick(QApplication::activePopupWidget(), Qt::Key_Escape);
    EXPECT_EQ(panel("maps_2").scatter.points, first_drawn);

    const int middle = folder.snapshot_steps()[1];
    const store::EmbeddingSet early = store::read_snapshot(folder.snapshot_path(middle), "eval").set;
    click(at("pane_settings", &at("maps_2")));
    pick(at("Step"), QString("Step %1").arg(middle));
    QTest::keyClick(QApplication::activePopupWidget(), Qt::Key_Escape);
    std::vector<bool> learnt(last.label.size());
    for (std::size_t row = 0; row < learnt.size(); ++row) {
        learnt[row] = last.prediction[row] == last.label[row] && early.prediction[row] != early.label[row];
    }
    ASSERT_THAT(learnt, testing::Contains(true));
    wait_until([&] {
        return at<QTableView>("examples")
            .model()
            ->headerData(3, Qt::Horizontal)
            .toString()
            .endsWith(QString("step %1").arg(middle));
    });
    QWidget& disagreements = at("disagreements");
    QTimer::singleShot(0, [] { pick_from_menu("STD++, seed 1 right, STD++, seed 1, step"); });
    click(disagreements);
    EXPECT_EQ(state().selection().examples, learnt);

    pick(at("map_method"), "PCA");
    EXPECT_THAT(panel("maps_1").x.label, HasSubstr("PC 1"));

    reopen_window();
    window->open_workspace(workspace_path());
    show_page("Maps");
    EXPECT_EQ(at<widgets::PanelCard>("maps_2").spec().step, middle);
    EXPECT_THAT(panel("maps_1").x.label, HasSubstr("PC 1"));
    // The cache is renamed in one step rather than deleted, since other panes may still be writing to it.
    std::filesystem::rename(workspace_path() / "cache/maps", bench / "maps");
    pick(at("map_method"), "t-SNE");
    EXPECT_EQ(panel("maps_1").scatter.points, first_drawn);
    click("reset_panes");
    EXPECT_EQ(panel("maps_1").title, "STD++, seed 1 [CLS]");
    EXPECT_EQ(window->findChild<QWidget*>("maps_2"), nullptr);
}

TEST_F(Maps, RowsColoursAndFiltersAgreeWithTheSnapshot) {
    const StudyParts study{.task = "label_noise = 0.25",
                           .methods = "[[method]]\nname = 'std'\n[storage]\nprobe_rows = 10"};
    ASSERT_EQ(
        output_of(EIGENSCOPE_PROGRAM, {"run", bench.write("study.toml", study.text()), "--workspace", workspace_path()})
            .status,
        0);
    const store::RunRecord run = run_of("std", 1);
    const auto last = store::read_snapshot(workspace().run(run.id).snapshot_path(run.total_steps), "eval").set;
    window->open_workspace(workspace_path());
    show_page("Maps");
    EXPECT_THAT(panel("maps_1").note, HasSubstr(fmt::format("n = 10/{}, perp. 3, trust ", last.label.size())));
    pick(at("map_rows"), "All rows");
    pick(at("colour_by"), "Prediction");
    EXPECT_EQ(panel("maps_1").scatter.groups, last.prediction);
    pick(at("colour_by"), "Confidence");
    for (std::size_t row = 0; row < last.label.size(); ++row) {
        const double margin = std::abs(last.logits.row(row)[0] - last.logits.row(row)[1]);
        ASSERT_NEAR(panel("maps_1").values.at(row), 1 / (1 + std::exp(-margin)), 1e-6);
    }
    pick(at("filter_examples"), "Right in every run");
    wait_for_listed(std::lround(run.score("eval", "accuracy") * last.label.size()));

    pick(at("colour_by"), "Flipped label");
    const auto training = workspace().read_rows(run.configuration.task.train);
    std::vector<int> flipped(training.size());
    std::ranges::transform(training, flipped.begin(), [](const auto& row) { return row.true_label.has_value(); });
    ASSERT_THAT(flipped, testing::Contains(1));
    EXPECT_EQ(panel("maps_1").scatter.groups, flipped);
    pick(at("filter_examples"), "Flipped labels");
    wait_for_listed(std::ranges::count(flipped, 1));
}

TEST_F(Maps, JoinQueriesToAnswersAndListThoseThatGainedMost) {
    const StudyParts study{.task = "kind = 'retrieval'"};
    ASSERT_EQ(
        output_of(EIGENSCOPE_PROGRAM, {"run", bench.write("study.toml", study.text()), "--workspace", workspace_path()})
            .status,
        0);
    window->open_workspace(workspace_path());
    show_page("Maps");
    EXPECT_EQ(panel("maps_1").title, "STD++ [MEAN]");
    EXPECT_EQ(panel("maps_1").scatter.answers.size(), 40U);

    const auto run = workspace().read_runs().front();
    const auto scores_at = [&](int step) {
        return store::read_predictions(workspace().run(run.id).snapshot_path(step), "eval").estimate;
    };
    const Matrix before = scores_at(0);
    const Matrix after = scores_at(run.total_steps);
    std::vector<float> gains(before.rows);
    for (std::size_t row = 0; row < gains.size(); ++row) {
        gains[row] = after.row(row).front() - before.row(row).front();
    }
    pick(at("filter_examples"), "Gained most");
    wait_for_listed(std::ranges::count_if(gains, [](float gain) { return gain > 0; }));
    auto& table = at<QTableView>("examples");
    const QModelIndex first = table.model()->index(0, 0);
    EXPECT_FLOAT_EQ(gains.at(first.data().toInt()), std::ranges::max(gains));
    click(*table.viewport(), table.visualRect(first).center());
    wait_until([&] { return at<QTextBrowser>("map_details").toPlainText().contains("marks a relevant document"); });
    EXPECT_THAT(at<QTextBrowser>("map_details").toPlainText().toStdString(),
                testing::AllOf(HasSubstr("Pre-trained"), HasSubstr("STD++"), HasSubstr("✓ 1. ")));
}

TEST_F(Maps, AreKeptInTheWorkspaceUnderAFormatVersion) {
    open_maps();
    const analysis::Map drawn = panel("maps_1").scatter.points;
    const auto reopen_after = [&](const std::function<QString(QString)>& edit) {
        reopen_window();
        QThreadPool::globalInstance()->waitForDone();
        for (const auto& file : std::vector(std::filesystem::directory_iterator(workspace_path() / "cache/maps"), {})) {
            write_file(file, edit(widgets::qt(read_file(file))).toStdString());
        }
        window->open_workspace(workspace_path());
        show_page("Maps");
    };
    // A map that is drawn again would be written without the blank line.
    reopen_after([](const QString& text) { return '\n' + text; });
    EXPECT_EQ(panel("maps_1").scatter.points, drawn);
    for (const auto& file : std::filesystem::directory_iterator(workspace_path() / "cache/maps")) {
        EXPECT_EQ(read_file(file).front(), '\n');
    }

    reopen_after([](QString text) { return text.replace("trust", "changed"); });
    EXPECT_THAT(panel("maps_1").note, HasSubstr("trust"));
    EXPECT_EQ(panel("maps_1").scatter.points, drawn);

    reopen_after([](QString text) { return text.replace(R"("format_version":2)", R"("format_version":99)"); });
    wait_until([&] { return view("maps_1").panel()->message.find("use a newer release") != std::string::npos; });

    reopen_after([](const QString& text) { return text.left(100); });
    EXPECT_THAT(panel("maps_1").note, HasSubstr("trust"));
    EXPECT_EQ(panel("maps_1").scatter.points, drawn);
}

TEST_F(Maps, AnExportIsCroppedToTheZoomOnlyOnRequest) {
    drop({random_set("own.h5", 60, 1)});
    panel("maps_0");
    const auto saved_panel = [&](const std::string& name) {
        const auto file = state().workspace().path() / "figures" / (name + ".json");
        type(at("figure_name"), name);
        click("save_recipe");
        wait_until([&] { return std::filesystem::exists(file); });
        return results::read_figure(file).panels.at(0);
    };
    view("maps_0").set_zoom(widgets::Limits{{-1, 2}, {-3, 4}});
    click("export_page");
    const results::PanelSpec whole = saved_panel("whole");
    EXPECT_FALSE(whole.x_minimum || whole.x_maximum || whole.y_minimum || whole.y_maximum);
    at<QAbstractButton>("crop_to_zoom").click();
    EXPECT_EQ(at<QLineEdit>("y_maximum").text(), "4");
    EXPECT_EQ(saved_panel("cropped").x_maximum, 2);
}

TEST_F(Maps, ALongMapAnimatesAndCanBeCancelled) {
    drop({random_set("large.h5", 20'000, 1)});
    wait_until([&] { return view("maps_0").panel()->note.find("iteration") != std::string::npos; });
    const analysis::Map early = view("maps_0").panel()->scatter.points;
    wait_until([&] { return view("maps_0").panel()->scatter.points != early; });
    QTest::keyClick(window->windowHandle(), Qt::Key_Escape);
    EXPECT_THAT(view("maps_0").panel()->message, HasSubstr("Cancelled"));
    QThreadPool::globalInstance()->waitForDone();
    EXPECT_FALSE(std::filesystem::exists(state().workspace().path() / "cache/maps"));
    pick(at("map_method"), "PCA");
    EXPECT_EQ(panel("maps_0").scatter.points.size(), 20'000);
}

TEST_F(Maps, DroppedSetsAreComparedWithTheFirstAndColouredByAnyColumn) {
    std::string table = "text\tlabel\tsource\tlength\n";
    for (int row = 0; row < 30; ++row) {
        table +=
            fmt::format("this is the sentence number {}\t{}\t{}\t{}\n", row, "ab"[row % 2], "xyz"[row % 3], 1.5 * row);
    }
    drop({random_set("before.h5", 30, 1), random_set("after.h5", 30, 2), bench.write("own.tsv", table)});
    panel("maps_0");
    panel("maps_1");
    pick(at("colour_by"), "Neighbour retention");
    EXPECT_EQ(panel("maps_1").values, analysis::neighbour_retention(store::read_embedding_set(bench / "before.h5").cls,
                                                                    store::read_embedding_set(bench / "after.h5").cls));
    pick(at("colour_by"), "Column source");
    EXPECT_EQ(panel("maps_1").scatter.keys.at(panel("maps_1").scatter.groups.at(5)).label, "z");
    pick(at("colour_by"), "Column length");
    EXPECT_EQ(panel("maps_1").values.at(5), 7.5);
    EXPECT_EQ(panel("maps_1").scale->high, 43.5);
}

TEST_F(Maps, DroppedEmbeddingsOpenWithTheirTexts) {
    Matrix vectors(3, 2);
    vectors.values = {0, 0, 1, 0, 9, 9};
    store::write_embedding_set(bench / "own.h5", {.cls = vectors, .label = {0, 0, 0}, .label_names = {"x"}});
    drop({bench / "own.h5", bench / "eval.tsv"});
    EXPECT_THAT(at<QLabel>("banner_text").text().toStdString(), HasSubstr("but the embeddings have 3"));

    drop({bench / "own.h5",
          bench.write("own.tsv", "text\tlabel\none small step\ta\ntwo more steps\ta\n<b>far</b> away now\tb\n")});
    const widgets::Scatter scatter = panel("maps_0").scatter;
    EXPECT_THAT(scatter.groups, testing::ElementsAre(0, 0, 1));
    hover(view("maps_0"), view("maps_0").frame().to_canvas(scatter.points[2].x, scatter.points[2].y));
    EXPECT_THAT(QToolTip::text().toStdString(), HasSubstr("&lt;b&gt;far&lt;/b&gt; away"));
}

TEST_F(Maps, TheProjectorsFilesOpenWithTheirLabels) {
    drop({bench.write("metadata.tsv", "word\tlabel\ncat\t10\ndog\t2.0\nhen\t10\ncow\t2\n"),
          bench.write("vectors.tsv", "0.5\t0\n9\t9\n1\t0\n8\t9\n")});
    EXPECT_THAT(panel("maps_0").scatter.groups, testing::ElementsAre(1, 0, 1, 0));
}

} // namespace
} // namespace eigenscope::test
