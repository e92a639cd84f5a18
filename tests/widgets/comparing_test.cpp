#include "core/base/files.hpp"
#include "core/base/random.hpp"
#include "core/results/figures/draw.hpp"
#include "core/store/snapshot.hpp"
#include "tests/widgets/window_fixture.hpp"
#include "widgets/pages/map_view.hpp"
#include "widgets/plot/export.hpp"
#include "widgets/plot/map_texts.hpp"

#include <gmock/gmock.h>

#include <QApplication>
#include <QHeaderView>
#include <QInputDialog>
#include <QLabel>
#include <QLineEdit>
#include <QTableView>
#include <QTest>
#include <QTextBrowser>

namespace eigenscope::test {
namespace {

using testing::HasSubstr;

class Comparing : public Window {
protected:
    static constexpr std::size_t topic_rows = 150;
    const std::vector<std::string> topics{"tennis", "football", "budget", "weather"};

    /// Opens two files of vectors, in the second of which football has merged with tennis.
    void open_planted() {
        std::string table = "text\tlabel\n";
        store::EmbeddingSet before{.cls = Matrix(4 * topic_rows, 16), .label = std::vector(4 * topic_rows, -1)};
        std::ranges::generate(before.cls.values, [random = Random(1)]() mutable { return random.normal(); });
        store::EmbeddingSet after = before;
        for (std::size_t row = 0; row < before.cls.rows; ++row) {
            const std::size_t topic = row / topic_rows;
            before.cls.row(row)[topic] += 12;
            after.cls.row(row)[topic == 1 ? 0 : topic] += 12;
            table += fmt::format("the <b>news</b> of the {} on day {}\t{}\n", topics[topic], row,
                                 topic < 2 ? "sport" : "other");
        }
        store::write_embedding_set(bench / "before.h5", before);
        store::write_embedding_set(bench / "after.h5", after);
        window->open_files({bench / "before.h5", bench / "after.h5", bench.write("texts.tsv", table)});
        panel("maps_0");
        panel("maps_1");
        wait_for_text("changed_groups", "Merged");
    }

    widgets::MapView& map(const QString& card) { return dynamic_cast<widgets::MapView&>(view(card)); }

    std::vector<widgets::MapText> texts_on(const QString& card) {
        wait_until([&] { return view(card).is_current(); });
        return widgets::map_texts(view(card).panel()->scatter, view(card).frame(),
                                  widgets::screen_look(view(card).palette(), view(card).font()));
    }

    std::string wait_for_text(const QString& browser, const QString& words) {
        wait_until([&] { return at<QTextBrowser>(browser).toPlainText().contains(words); });
        return at<QTextBrowser>(browser).toPlainText().toStdString();
    }
};

TEST_F(Comparing, RegionsAreNamedWithoutOverlapsAndTextsAppearWhenZoomedIn) {
    open_planted();
    const auto labels = texts_on("maps_0");
    std::set<std::string> names;
    for (const widgets::MapText& label : labels) {
        names.insert(label.text.toStdString());
        EXPECT_EQ(std::ranges::count_if(labels, [&](const auto& other) { return other.box.intersects(label.box); }), 1);
    }
    EXPECT_THAT(names, testing::UnorderedElementsAreArray(topics));

    const auto [x, y] = panel("maps_0").scatter.points[7];
    view("maps_0").set_zoom(widgets::Limits{{x - 0.01, x + 0.01}, {y - 0.01, y + 0.01}});
    ASSERT_THAT(texts_on("maps_0"), testing::SizeIs(1));
    EXPECT_THAT(texts_on("maps_0")[0].text.toStdString(), testing::StartsWith("the <b>news</b> of the tennis"));
}

TEST_F(Comparing, ARenamedRegionKeepsItsNameInExports) {
    open_planted();
    const auto labels = texts_on("maps_0");
    const QPointF place = std::ranges::find(labels, "budget", &widgets::MapText::text)->box.center();
    QTest::mouseDClick(window->windowHandle(), Qt::LeftButton, {}, view("maps_0").mapTo(window.get(), place).toPoint());
    at<QInputDialog>("rename_region").setTextValue("Money <& taxes>");
    at<QInputDialog>("rename_region").accept();
    wait_until([&] { return std::ranges::count(texts_on("maps_1"), "Money <& taxes>", &widgets::MapText::text) == 1; });

    const results::FigureSpec spec{.selection = state().source().selection,
                                   .panels = {at<widgets::PanelCard>("maps_0").shown_spec()}};
    const auto figure = results::draw_figure(results::open_source(state().workspace()), spec, {}, {});
    EXPECT_THAT(widgets::encode_figure(figure, {}, "svg"),
                testing::AllOf(HasSubstr("Money &lt;&amp; taxes&gt;"), HasSubstr("tennis"),
                               testing::Not(HasSubstr("budget")), testing::Not(HasSubstr("on day"))));
}

TEST_F(Comparing, OneClickSelectsAChangedGroupAndSummarisesIt) {
    open_planted();
    EXPECT_THAT(wait_for_text("changed_groups", "Merged"),
                testing::ContainsRegex("150 texts on “(tennis|football)” \\(mostly sport\\) with 150 on"));
    click(*at<QTextBrowser>("changed_groups").viewport(), QPointF(20, 12));
    std::vector<bool> sport(4 * topic_rows);
    std::fill_n(sport.begin(), 2 * topic_rows, true);
    EXPECT_EQ(state().selection().examples, sport);
    // Two of four orthogonal topics hold half of the pairs that are apart, and the merge closes that gap.
    EXPECT_THAT(wait_for_text("map_details", "300 texts selected"),
                testing::AllOf(HasSubstr("football, tennis"), HasSubstr("sport (300)"),
                               testing::ContainsRegex("before\n0\\.7[01]"),
                               testing::ContainsRegex("after\n0\\.1[3-6]")));

    state().select({});
    show_page("Findings");
    click_link("Merged", "Show in");
    at("changed_groups");
    EXPECT_EQ(state().selection().examples, sport);
}

TEST_F(Comparing, SearchMarksItsHitsAndAClickLinksTheNeighboursInEveryPane) {
    open_planted();
    show_page("Measures");
    QTest::keyClick(window->windowHandle(), Qt::Key_F, Qt::ControlModifier);
    EXPECT_EQ(QApplication::focusWidget(), &at("search_examples"));
    wait_until([&] { return view("maps_1").is_current(); });
    const QImage unmarked = view("maps_1").grab().toImage();
    type(at("search_examples"), "WEATHER");
    wait_until([&] {
        const auto hits = state().hits().examples;
        return std::count(hits.begin(), hits.end(), true) == topic_rows;
    });
    wait_until([&] { return view("maps_1").is_current(); });
    EXPECT_NE(view("maps_1").grab().toImage(), unmarked);
    at<QLineEdit>("search_examples").clear();

    auto& table = at<QTableView>("examples");
    wait_until([&] { return table.model()->rowCount() == 4 * topic_rows; });
    ASSERT_EQ(table.model()->headerData(2, Qt::Horizontal), "Most changed");
    table.horizontalHeader()->setSortIndicator(2, Qt::AscendingOrder);
    wait_until([&] {
        return table.model()->index(4 * topic_rows - 1, 2).data() == "0 lost" &&
               table.model()->index(0, 0).data() != "0";
    });
    const auto most_changed = table.model()->index(0, 0).data().toULongLong();
    EXPECT_LT(most_changed, 2 * topic_rows);
    click(*table.viewport(), table.visualRect(table.model()->index(0, 0)).center());
    const std::string details = wait_for_text("map_details", "nearest neighbours");
    const auto is_of_own_topic = [&](std::size_t other) { return other / topic_rows == most_changed / topic_rows; };
    EXPECT_EQ(std::ranges::count_if(map("maps_0").neighbours(), is_of_own_topic), 10);
    const auto kept = std::ranges::count_if(map("maps_1").neighbours(), [&](std::int64_t other) {
        return std::ranges::count(map("maps_0").neighbours(), other) > 0;
    });
    EXPECT_THAT(details,
                testing::AllOf(HasSubstr(fmt::format("after kept {} of its 10", kept)), HasSubstr("<b>news</b>")));
    EXPECT_EQ(table.model()->index(0, 2).data(), QString("%1 lost").arg(10 - kept));
}

TEST_F(Comparing, TwoPanesFollowTheMethodAndThePoolingAndMoveTheirPoints) {
    open_finished_study();
    show_page("Maps");
    EXPECT_EQ(panel("maps_0").title, "Pre-trained [CLS]");
    EXPECT_EQ(panel("maps_1").title, "STD++, seed 1 [CLS]");
    EXPECT_EQ(window->findChild<QWidget*>("maps_2"), nullptr);
    EXPECT_GE(at<QTableView>("examples").viewport()->height() / at<QTableView>("examples").rowHeight(0), 6);

    // Both maps are then at hand, so the second change is a move and not a new layout.
    pick(at("map_run"), "REPINA-I");
    EXPECT_EQ(panel("maps_1").title, "REPINA-I, seed 1 [CLS]");
    pick(at("map_run"), "STD++");
    EXPECT_EQ(panel("maps_1").title, "STD++, seed 1 [CLS]");
    std::set<double> widths;
    wait_until([&] { return widths.insert(view("maps_1").frame().limits.x.size()), view("maps_1").is_current(); });
    EXPECT_GT(widths.size(), 1U) << "the view follows the points on their way";

    pick(at("pooling"), "[MEAN]");
    EXPECT_EQ(panel("maps_0").title, "Pre-trained [MEAN]");
    pick(at("map_method"), "UMAP");
    EXPECT_THAT(panel("maps_1").note, HasSubstr("15 neighbours"));
    click("map_grid");
    EXPECT_EQ(panel("maps_5").title, "REPINA-I, seed 1 [MEAN]");
}

TEST_F(Comparing, TheStartPagesCardComparesTwoModels) {
    click("start_comparison");
    type(at("compare_base"), bench / "model");
    type(at("compare_tuned_0"), bench / "trainer");
    type(at("compare_texts"), bench / "eval.tsv");
    type(at("compare_workspace"), workspace_path());
    click("start_comparing");
    wait_for_text("findings_text", "Its weights moved by");
    EXPECT_EQ(state().study()->name, "trainer against model, on eval.tsv");
    show_page("Layers");
    EXPECT_EQ(panel("layers_2").y.label, "Weights moved (%)");
    EXPECT_EQ(panel("layers_1").series.at(0).x.size(), state().first_run()->configuration.model.layers + 1U);
    show_page("Maps");
    panel("maps_1");
    type(at("typed_text"), "a great dog");
    QTest::keyClick(&at("typed_text"), Qt::Key_Return);
    wait_for_text("map_details", "trainer kept");
    EXPECT_EQ(map("maps_0").neighbours().size(), 10U);
}

} // namespace
} // namespace eigenscope::test
