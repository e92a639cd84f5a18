#include "core/base/strings.hpp"
#include "core/results/figures/draw.hpp"
#include "tests/widgets/window_fixture.hpp"
#include "widgets/plot/export.hpp"
#include "widgets/plot/panel_painter.hpp"
#include "widgets/plot/series_painter.hpp"

#include <QPainter>
#include <QXmlStreamReader>
#include <numeric>

namespace eigenscope::widgets {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Panel curve_panel(std::vector<double> y, std::string label = "A") {
    std::vector<double> x(y.size());
    std::iota(x.begin(), x.end(), 0);
    return {.x = {.label = "Step"}, .y = {.label = "Loss"}, .series = {{{std::move(label)}, x, std::move(y)}}};
}

/// Whether the first series' colour is painted at these data coordinates.
bool is_painted_at(const Panel& panel, double x, double y) {
    const Look look = paper_look(40, true);
    QImage image(900, 600, QImage::Format_RGB32);
    image.fill(Qt::white);
    const Frame frame = frame_of(panel, image.rect(), look);
    QPainter painter(&image);
    paint_panel(painter, panel, image.rect(), frame, look);
    const QColor colour = image.pixelColor(frame.to_canvas(x, frame.position(y)).toPoint());
    return colour.blue() > colour.red() + 100;
}

std::vector<std::string> tick_labels(const Axis& axis, Range range) {
    std::vector<std::string> labels;
    for (const Tick& tick : ticks_of(axis, range, 5)) {
        labels.push_back(tick.label);
    }
    return labels;
}

TEST(Figures, TicksAreRound) {
    EXPECT_THAT(tick_labels({}, {-0.13, 0.31}), ElementsAre("−0.1", "0", "0.1", "0.2", "0.3"));
    EXPECT_THAT(tick_labels({.whole = true}, {-0.1, 1.1}), ElementsAre("0", "1"));
    EXPECT_THAT(tick_labels({.log = true}, {0.5, 4.2}), ElementsAre("10", "100", "1000", "10k"));
}

TEST(Figures, NoSeriesIsFaintOnPaper) {
    for (int colour = 0; colour < 8; ++colour) {
        EXPECT_LT(qGray(paper_look(40, true).colour({.colour = colour}).rgb()), 180) << colour;
    }
}

TEST(Figures, LinesLieOnTheirDataAndLeaveGaps) {
    const Panel panel = curve_panel({0, 4, NAN, 4, 2});
    EXPECT_TRUE(is_painted_at(panel, 0.5, 2));
    EXPECT_TRUE(is_painted_at(panel, 3.5, 3));
    EXPECT_FALSE(is_painted_at(panel, 2, 4));
}

TEST(Figures, AZeroDoesNotBlankALogAxis) {
    Panel panel = curve_panel({100, 1, 0});
    panel.y.log = true;
    EXPECT_TRUE(is_painted_at(panel, 0.5, 10));
}

TEST(Figures, BarsReachTheirValues) {
    for (const bool log : {false, true}) {
        Panel panel = curve_panel({0.02, 0.3, 0.5});
        panel.kind = PanelKind::bars;
        panel.x.categories = {"a", "b", "c"};
        panel.y.log = log;
        EXPECT_TRUE(is_painted_at(panel, 1.3, 0.28));
        EXPECT_FALSE(is_painted_at(panel, 1.3, 0.32));
    }
}

TEST(Figures, DenseAndSparseScattersLieOnTheirData) {
    for (const std::size_t count : {3, 6000}) {
        Panel panel{.kind = PanelKind::scatter,
                    .scatter = {.points = analysis::Map(count, {1, 3}),
                                .examples = std::vector<std::int64_t>(count),
                                .groups = std::vector(count, 0),
                                .keys = {{"A"}}}};
        panel.scatter.points[0] = {0, 0};
        panel.scatter.points[1] = {4, 4};
        EXPECT_TRUE(is_painted_at(panel, 1, 3)) << count;
        EXPECT_FALSE(is_painted_at(panel, 3, 1)) << count;
    }
}

TEST(Figures, ThinningKeepsSpikesAndExportsKeepEveryStep) {
    std::vector<double> y(10'000, 1);
    y[4321] = 50;
    y[4322] = -7;
    QList<QPointF> points;
    for (const double value : y) {
        points << QPointF(points.size(), value);
    }
    const QList<QPointF> kept = thinned(points, 100);
    EXPECT_LT(kept.size(), 250);
    EXPECT_TRUE(kept.contains(QPointF(4321, 50)) && kept.contains(QPointF(4322, -7)) &&
                kept.contains(QPointF(9999, 1)));
    EXPECT_EQ(std::ranges::count(encode_figure({{std::make_shared<Panel>(curve_panel(y))}}, {}, "csv"), '\n'), 10'001);
}

TEST(Figures, SmoothingStartsUnbiased) {
    std::vector<results::Value> values{{1, 8}, {2, 2}, {3, 2}};
    results::smooth(values, 0.5);
    EXPECT_DOUBLE_EQ(values[0].number, 8);
    EXPECT_DOUBLE_EQ(values[2].number, (0.25 * 8 + 0.5 * 2 + 2) / 1.75);
}

TEST(Figures, APdfIsOneColumnWideWithItsFontsEmbedded) {
    const test::ScratchFolder folder;
    const Figure figure{{std::make_shared<Panel>(curve_panel({1, 2, 3}))}};
    const std::string file = folder.write("figure.pdf", encode_figure(figure, {.height_cm = 5.08}, "pdf"));
    EXPECT_THAT(test::output_of(PDFINFO, {file}).out, HasSubstr(" 218 x 144 pts"));
    const std::vector<std::string> lines = split(trimmed(test::output_of(PDFFONTS, {file}).out), '\n');
    ASSERT_GT(lines.size(), 2U);
    for (const std::string& font : std::span(lines).subspan(2)) {
        EXPECT_EQ(font.substr(lines[0].find("emb"), 3), "yes") << font;
    }
}

TEST(Figures, LongTitlesBreakAndKeepEveryWord) {
    const auto titled_svg = [](std::string title) {
        Panel panel = curve_panel({1, 2});
        panel.title = std::move(title);
        const auto shared = std::make_shared<Panel>(panel);
        return encode_figure({.panels = {shared, shared}, .columns = 2}, {}, "svg");
    };
    EXPECT_THAT(titled_svg("Seed 1: 61.9%"), HasSubstr(">Seed 1: 61.9%</text>"));
    EXPECT_THAT(titled_svg("REPINA-I (PoE), seed 1: evaluation 37.6%"),
                testing::AllOf(HasSubstr(">REPINA-I (PoE), seed 1:</text>"), HasSubstr(">evaluation 37.6%</text>")));
    EXPECT_THAT(
        titled_svg("Distance from the first weights in each block"),
        testing::AllOf(HasSubstr(">Distance from the first</text>"), HasSubstr(">weights in each block</text>")));
}

/// Heat maps of 13 layers, whose upper layers fall to −48%, in three columns across a page.
std::string heat_map_svg(int steps) {
    Panel panel{.kind = PanelKind::heat, .scale = ColourScale{"Change", -48.2, 48.2, true}};
    for (int layer = 0; layer <= 12; ++layer) {
        panel.y.categories.push_back(std::to_string(layer));
        for (int step = 0; step < steps; ++step) {
            panel.values.push_back(-48.2 * layer / 12 * step / (steps - 1));
        }
    }
    panel.x.categories.assign(steps, "s");
    const auto shared = std::make_shared<Panel>(panel);
    return encode_figure({.panels = {shared, shared, shared}, .columns = 3}, {.width_cm = 16}, "svg");
}

TEST(Figures, AHeatMapShortensItsNumbersAndNeverPrintsABareMinus) {
    EXPECT_THAT(heat_map_svg(3), HasSubstr(">−48.2</text>"));
    EXPECT_THAT(heat_map_svg(8), HasSubstr(">−48</text>"));
    EXPECT_THAT(heat_map_svg(14), testing::Not(HasSubstr(">−</text>")));
}

TEST(Figures, TextStaysTextInSvg) {
    Panel panel = curve_panel({1, 2}, "<b>R&D</b>");
    panel.title = "</desc>";
    QXmlStreamReader reader(QByteArray::fromStdString(encode_figure({{std::make_shared<Panel>(panel)}}, {}, "svg")));
    QString text;
    while (!reader.atEnd()) {
        text += reader.readNext() == QXmlStreamReader::Characters ? reader.text() : QStringView();
    }
    EXPECT_FALSE(reader.hasError()) << reader.errorString().toStdString();
    EXPECT_THAT(text.toStdString(), HasSubstr("<b>R&D</b>"));
}

} // namespace
} // namespace eigenscope::widgets
