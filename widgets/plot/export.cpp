#include "widgets/plot/export.hpp"

#include "core/base/error.hpp"
#include "core/base/strings.hpp"
#include "core/results/display/figure_text.hpp"
#include "core/results/display/table.hpp"
#include "widgets/plot/panel_painter.hpp"

#include <QBuffer>
#include <QFontMetrics>
#include <QPainter>
#include <QPdfWriter>
#include <QSvgGenerator>
#include <cmath>
#include <set>

namespace eigenscope::widgets {
namespace {

constexpr double centimetres_per_inch = 2.54;

/// The page's size in whole points, which is how Qt writes a PDF page.
QSize page_points(const Figure& figure, const results::PageSetup& page) {
    return (QSizeF(page.width_cm, page.height_for(figure)) * 72 / centimetres_per_inch).toSize();
}

QSize page_units(const Figure& figure, const results::PageSetup& page) {
    return page_points(figure, page) * (paper_units_per_inch / 72.0);
}

void paint_page(QPaintDevice& device, const Figure& figure, const results::PageSetup& page, double scale = 1) {
    QPainter painter(&device);
    painter.scale(scale, scale);
    paint_figure(painter, figure, QRectF({}, page_units(figure, page)),
                 paper_look(std::lround(page.font_points * paper_units_per_inch / 72), page.serif));
}

void write_pdf(QIODevice& file, const Figure& figure, const results::PageSetup& page) {
    QPdfWriter writer(&file);
    writer.setCreator("Eigenscope");
    writer.setTitle(qt(results::figure_description(figure)));
    writer.setResolution(paper_units_per_inch);
    writer.setPageSize(QPageSize(page_points(figure, page), QPageSize::Point, {}, QPageSize::ExactMatch));
    writer.setPageMargins({});
    paint_page(writer, figure, page);
}

void write_svg(QIODevice& file, const Figure& figure, const results::PageSetup& page) {
    // Version 1.1 is the one in which Qt writes clip paths.
    QSvgGenerator generator(QSvgGenerator::SvgVersion::Svg11);
    generator.setOutputDevice(&file);
    generator.setTitle("Eigenscope figure");
    generator.setDescription(qt(results::figure_description(figure)));
    generator.setResolution(paper_units_per_inch);
    generator.setSize(page_units(figure, page));
    generator.setViewBox(QRect({}, page_units(figure, page)));
    paint_page(generator, figure, page);
}

template <typename Number>
std::string csv_number(const std::vector<Number>& numbers, std::size_t index) {
    return index < numbers.size() && !std::isnan(numbers[index]) ? fmt::format("{}", numbers[index]) : "";
}

/// The intervals take four more columns, and `value` is a mix.
std::string trade_off_rows(const Panel& panel, const std::string& name) {
    std::string text;
    for (const Series& series : panel.series) {
        const std::string label =
            series.trade_off.run.empty() ? series.key.label : series.trade_off.run_label + ": path back";
        for (std::size_t at = 0; at < series.x.size(); ++at) {
            const auto [x_low, x_high, y_low, y_high, mix] = series.trade_off.points[at];
            const std::vector more{mix, x_low, x_high, y_low, y_high};
            text += fmt::format("{},{},{},{},{},{},,{},,{},{},{},{}\n", name, csv_field(label),
                                csv_number(series.x, at), csv_number(series.y, at), csv_number(series.spread, at),
                                csv_number(series.runs, at), csv_number(more, 0), csv_number(more, 1),
                                csv_number(more, 2), csv_number(more, 3), csv_number(more, 4));
        }
    }
    return text;
}

/// Every kind of panel fills the same columns, so that a figure of several is still one table. `end` ends a row.
std::string csv_rows(const Panel& panel, std::string_view end) {
    const std::string name = csv_field(panel.title.empty() ? panel.y.label : panel.title);
    if (panel.kind == PanelKind::trade_off) {
        return trade_off_rows(panel, name);
    }
    const auto category = [](const Axis& axis, std::size_t index) { return csv_field(axis.categories[index]); };
    std::string text;
    for (const Series& series : panel.series) {
        for (std::size_t at = 0; at < series.x.size(); ++at) {
            text += fmt::format("{},{},{},{},{},{},{},,{}", name, csv_field(series.key.label),
                                panel.x.categories.empty() ? csv_number(series.x, at) : category(panel.x, series.x[at]),
                                csv_number(series.y, at), csv_number(series.spread, at), csv_number(series.runs, at),
                                csv_number(series.raw, at), end);
        }
    }
    for (const Stop& stop : panel.stops) {
        text += fmt::format("{},{},{},,,,,,{}", name,
                            csv_field(stop.run + (stop.is_best ? ": best step" : ": not finite")), stop.x, end);
    }
    const Scatter& scatter = panel.scatter;
    for (std::size_t at = 0; at < scatter.points.size(); ++at) {
        text += fmt::format("{},{},{},{},,,,{},{}{}", name,
                            panel.scale ? "" : csv_field(scatter.keys[scatter.groups[at]].label), scatter.points[at].x,
                            scatter.points[at].y, csv_number(panel.values, at),
                            scatter.rows->at(scatter.examples[at]).row, end);
    }
    for (std::size_t at = 0; panel.kind == PanelKind::heat && at < panel.values.size(); ++at) {
        text += fmt::format("{},,{},{},,,,{},{}", name, category(panel.x, at % panel.x.categories.size()),
                            category(panel.y, at / panel.x.categories.size()), csv_number(panel.values, at), end);
    }
    return text;
}

} // namespace

QImage figure_image(const Figure& figure, const results::PageSetup& page, double dpi) {
    const double scale = dpi / paper_units_per_inch;
    // With an alpha channel, Qt smooths text in grey rather than for one screen's subpixels.
    QImage image(page_units(figure, page) * scale, QImage::Format_ARGB32_Premultiplied);
    if (image.isNull()) {
        throw InputError("cannot make an image {} cm wide at {} dpi; choose a smaller one", page.width_cm, dpi);
    }
    image.fill(Qt::white);
    paint_page(image, figure, page, scale);
    image.setDotsPerMeterX(std::lround(dpi * 100 / centimetres_per_inch));
    image.setDotsPerMeterY(image.dotsPerMeterX());
    image.setText("Description", qt(results::figure_description(figure)));
    return image;
}

QByteArray png_of(const QImage& image) {
    QBuffer file;
    if (!image.convertToFormat(QImage::Format_RGB32).save(&file, "PNG")) {
        throw InputError("cannot encode a PNG of {} × {} pixels; choose a smaller one", image.width(), image.height());
    }
    return file.data();
}

std::string glyph_warning(const Figure& figure, const results::PageSetup& page) {
    const QFontMetrics metrics(paper_look(paper_units_per_inch / 9, page.serif).font);
    const QList<uint> letters = qt(results::printed_text(figure)).toUcs4();
    std::vector<std::string> lacking;
    for (const char32_t letter : std::set(letters.begin(), letters.end())) {
        if (QChar::isPrint(letter) && !QChar::isSpace(letter) && !QChar::isMark(letter) &&
            !metrics.inFontUcs4(letter)) {
            lacking.push_back(
                fmt::format("{} (U+{:04X})", QString::fromUcs4(&letter, 1).toStdString(), static_cast<uint>(letter)));
        }
    }
    return lacking.empty()
               ? ""
               : fmt::format("no installed font has {}, so figures show a box; install a font that covers it, such as "
                             "Noto",
                             join(lacking));
}

std::string encode_figure(const Figure& figure, const results::PageSetup& page, std::string_view format) {
    QBuffer file;
    file.open(QIODevice::WriteOnly);
    if (format == "pdf") {
        write_pdf(file, results::printable_figure(figure), page);
    } else if (format == "svg") {
        write_svg(file, results::printable_figure(figure), page);
    } else if (format == "png") {
        file.write(png_of(figure_image(results::printable_figure(figure), page, page.dpi)));
    } else if (format == "csv") {
        const bool has_intervals =
            std::ranges::any_of(figure.panels, [](const auto& panel) { return panel->kind == PanelKind::trade_off; });
        file.write("panel,series,x,y,sd,runs,unsmoothed,value,row");
        file.write(has_intervals ? ",x_low,x_high,y_low,y_high\n" : "\n");
        for (const auto& panel : figure.panels) {
            file.write(QByteArray::fromStdString(csv_rows(*panel, has_intervals ? ",,,,\n" : "\n")));
        }
    } else {
        throw InputError("{}", unknown_name_message("format", format,
                                                    {results::figure_formats.begin(), results::figure_formats.end()}));
    }
    return file.data().toStdString();
}

} // namespace eigenscope::widgets
