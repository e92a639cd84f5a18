#include "widgets/plot/readout.hpp"

#include "widgets/plot/ticks.hpp"

#include <algorithm>
#include <cmath>

namespace eigenscope::widgets {
namespace {

QString escaped(std::string_view text) {
    return shortened(text, 600).toHtmlEscaped();
}

} // namespace

std::optional<double> nearest_x(const Panel& panel, double x) {
    std::optional<double> nearest;
    for (const Series& series : panel.series) {
        const auto after = std::ranges::lower_bound(series.x, x);
        for (auto at = after - (after != series.x.begin() ? 1 : 0); at != series.x.end() && at <= after; ++at) {
            nearest = !nearest || std::abs(*at - x) < std::abs(*nearest - x) ? *at : nearest;
        }
    }
    for (const Stop& stop : panel.stops) {
        nearest = !nearest || std::abs(stop.x - x) < std::abs(*nearest - x) ? stop.x : nearest;
    }
    return nearest;
}

QString series_readout(const Panel& panel, double x, const Look& look) {
    const std::string place = panel.x.categories.empty() ? number_text(x) : panel.x.categories.at(x);
    QString html = "<qt><b>" + escaped(panel.x.label + " " + place) + "</b><table style='white-space:pre'>";
    for (const Series& series : panel.series) {
        const std::size_t at = std::ranges::lower_bound(series.x, x) - series.x.begin();
        if (at == series.x.size() || series.x[at] != x) {
            continue;
        }
        std::string value = number_text(series.y[at]);
        if (!series.spread.empty() && !std::isnan(series.spread[at])) {
            value += " ± " + number_text(series.spread[at]);
            value += series.runs.empty() ? "" : " (" + std::to_string(series.runs[at]) + " seeds)";
        }
        value += series.raw.empty() ? "" : ", unsmoothed " + number_text(series.raw[at]);
        html += QString("<tr><td style='color:%1'>● </td><td>%2  </td><td>%3</td></tr>")
                    .arg(look.colour(series.key).name(), escaped(series.key.label), qt(value));
    }
    for (const Stop& stop : panel.stops) {
        if (stop.x == x) {
            html += QString("<tr><td style='color:%1'>%2 </td><td>%3  </td><td>%4</td></tr>")
                        .arg(look.colour(stop.key).name(), qt(stop.sign()), escaped(stop.run), qt(stop.meaning()));
        }
    }
    return html + "</table></qt>";
}

QString cell_readout(const Panel& panel, std::size_t column, std::size_t row) {
    return QString("<qt><b>Layer %1, step %2</b><br>%3: %4<br>Click for its spectrum</qt>")
        .arg(qt(panel.y.categories[row]), qt(panel.x.categories[column]), escaped(panel.scale->label),
             qt(number_text(panel.values[row * panel.x.categories.size() + column])));
}

QString trade_off_readout(const Panel& panel, const Series& series, std::size_t point) {
    const results::TradeOffPoint& own = series.trade_off.points.at(point);
    const auto line = [](const Axis& axis, double value, double low, double high) {
        return "<br>" + escaped(fmt::format("{}: {:#.3g}{}", axis.label, value,
                                            std::isnan(low) ? "" : fmt::format(" ({:#.3g} to {:#.3g})", low, high)));
    };
    const bool is_path = !series.trade_off.run.empty();
    return "<qt style='white-space:pre'><b>" +
           escaped(is_path ? fmt::format("{}, mix {:.3g}", series.trade_off.run_label, own.mix) : series.key.label) +
           "</b>" + line(panel.y, series.y[point], own.y_low, own.y_high) +
           line(panel.x, series.x[point], own.x_low, own.x_high) + (is_path ? "<br>Click to export this mix" : "") +
           "</qt>";
}

QString point_readout(const Panel& panel, std::size_t point) {
    const store::Row& row = panel.scatter.rows->at(panel.scatter.examples[point]);
    QString html =
        "<qt><b>" + escaped(row.label.empty() ? "No label" : row.label) + "</b>, row " + QString::number(row.row);
    const std::string shown = panel.scale ? panel.scale->label + " " + number_text(panel.values[point])
                                          : panel.scatter.keys[panel.scatter.groups[point]].label;
    if (shown != row.label) {
        html += " · " + escaped(shown);
    }
    for (const std::string& text : {row.text, row.text_pair.value_or("")}) {
        html += text.empty() ? QString() : "<p style='margin:4px 0 0 0'>" + escaped(text) + "</p>";
    }
    return html + "</qt>";
}

} // namespace eigenscope::widgets
