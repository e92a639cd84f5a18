#include "widgets/plot/panel_painter.hpp"

#include "widgets/plot/heat_painter.hpp"
#include "widgets/plot/labels.hpp"
#include "widgets/plot/legend.hpp"
#include "widgets/plot/map_texts.hpp"
#include "widgets/plot/scatter_painter.hpp"
#include "widgets/plot/series_painter.hpp"
#include "widgets/plot/trade_off_painter.hpp"

#include <QFontMetricsF>
#include <QPainter>
#include <algorithm>
#include <cmath>

namespace eigenscope::widgets {
namespace {

/// The greatest width of a line of text that is centred on the plot area.
double line_width(const QRectF& bounds, const Frame& frame) {
    const double middle = frame.area.center().x();
    return 2 * std::min(middle - bounds.left(), bounds.right() - middle);
}

/// On the screen, a line that lies on pixel centres stays sharp.
void paint_rule(QPainter& painter, QPointF from, QPointF to, const QColor& colour, const Look& look) {
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing, look.paper);
    painter.setPen(QPen(colour, look.paper ? 0.0625 * look.em() : 1));
    painter.drawLine(from, to);
    painter.restore();
}

void paint_ticks(QPainter& painter, const Panel& panel, const Frame& frame, const Look& look) {
    const double em = look.em();
    const QRectF& area = frame.area;
    painter.setPen(look.paper ? look.ink : look.muted);
    for (const Tick& tick : frame.y_ticks) {
        const double y = frame.to_canvas(0, tick.position).y();
        if (panel.kind != PanelKind::heat) {
            paint_rule(painter, {area.left(), y}, {area.right(), y}, look.grid, look);
        }
        painter.drawText(QRectF(area.left() - 10.4 * em, y - em, 10 * em, 2 * em), Qt::AlignRight | Qt::AlignVCenter,
                         qt(tick.label));
    }
    const bool named_bars = panel.kind == PanelKind::bars && !panel.x.whole;
    const double width = named_bars ? area.width() / panel.x.categories.size() : 8 * em;
    for (const Tick& tick : frame.x_ticks) {
        const double x = frame.to_canvas(tick.position, 0).x();
        paint_rule(painter, {x, area.bottom()}, {x, area.bottom() + 0.25 * em}, look.muted, look);
        painter.drawText(QRectF(x - width / 2, area.bottom() + 0.3 * em, width, 2.5 * em),
                         Qt::AlignHCenter | Qt::AlignTop | Qt::TextWordWrap,
                         with_whole_bracket(qt(tick.label), look.font, width));
    }
}

void paint_axes(QPainter& painter, const Panel& panel, const QRectF& bounds, const Frame& frame, const Look& look) {
    const double em = look.em();
    const QRectF& area = frame.area;
    paint_ticks(painter, panel, frame, look);
    if (!frame.x_ticks.empty()) {
        paint_rule(painter, area.bottomLeft(), area.bottomRight(), look.muted, look);
    } else if (look.paper) {
        QPainterPath border;
        border.addRect(area);
        painter.strokePath(border, QPen(look.grid.darker(120), 0.0625 * em));
    }
    const double width = line_width(bounds, frame);
    const auto line_at = [&](double top) { return QRectF(area.center().x() - width / 2, top, width, 1.2 * em); };
    paint_label(painter, line_at(bounds.bottom() - 1.25 * em), panel.x.label);
    paint_turned_label(painter, {bounds.left() + 0.65 * em, area.center().y()}, 2 * (area.center().y() - bounds.top()),
                       panel.y.label);
    if (look.two_line_titles) {
        paint_two_line_label(painter, line_at(bounds.top() + 1.3 * em), panel.title);
    } else if (look.paper) {
        paint_label(painter, line_at(bounds.top() + 0.1 * em), panel.title);
    }
}

/// The colour scale that all panels share. Returns nothing if there is only one panel, or if their scales differ.
std::optional<ColourScale> shared_scale(const Figure& figure) {
    const auto agrees = [&](const auto& panel) { return panel->scale == figure.panels.front()->scale; };
    return figure.panels.size() > 1 && std::ranges::all_of(figure.panels, agrees) ? figure.panels.front()->scale
                                                                                  : std::nullopt;
}

/// Paints the bar to the right of `area`. Its label may extend up to `top`.
void paint_colour_bar(QPainter& painter, const ColourScale& scale, const QRectF& area, double top, const Look& look,
                      bool hatched) {
    const double em = look.em();
    const QRectF bar(area.right() + 0.6 * em, area.top(), 0.7 * em, area.height());
    QLinearGradient gradient(bar.bottomLeft(), bar.topLeft());
    for (int stop = 0; stop <= 8; ++stop) {
        gradient.setColorAt(stop / 8.0, scale_colour(scale, std::lerp(scale.low, scale.high, stop / 8.0), look));
    }
    painter.fillRect(bar, gradient);
    if (hatched) {
        hatch_colour_bar(painter, bar, scale, look);
    }
    painter.setPen(look.paper ? look.ink : look.muted);
    double widest = 0;
    for (const Tick& tick : ticks_of({}, {scale.low, scale.high}, std::min(bar.height() / (1.7 * em), 8.0))) {
        widest = std::max(widest, QFontMetricsF(look.font).horizontalAdvance(qt(tick.label)));
        const double y = bar.bottom() - (tick.position - scale.low) / (scale.high - scale.low) * bar.height();
        painter.drawText(QRectF(bar.right() + 0.3 * em, y - em, 5 * em, 2 * em), Qt::AlignVCenter, qt(tick.label));
    }
    paint_turned_label(painter, {bar.right() + std::min(widest + 1.1 * em, 3.45 * em), area.center().y()},
                       std::min(2 * (area.center().y() - top), area.height() + 3 * em), scale.label);
}

} // namespace

void paint_panel(QPainter& painter, const Panel& panel, const QRectF& bounds, const Frame& frame, const Look& look,
                 const std::vector<bool>& selected) {
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setFont(look.font);
    if (!panel.message.empty()) {
        painter.setPen(look.muted);
        painter.drawText(bounds.adjusted(look.em(), 0, -look.em(), 0), Qt::AlignCenter | Qt::TextWordWrap,
                         qt(panel.message));
        painter.restore();
        return;
    }
    paint_axes(painter, panel, bounds, frame, look);
    if (panel.scale && look.colour_bars) {
        paint_colour_bar(painter, *panel.scale, frame.area, bounds.top(), look, is_hatched(panel, frame, look));
    }
    // The margin keeps markers on the edge from being clipped.
    const double margin = panel.series.empty() ? 0 : 0.3 * look.em();
    painter.setClipRect(frame.area.adjusted(-margin, -margin, margin, margin), Qt::IntersectClip);
    switch (panel.kind) {
    case PanelKind::curves:
        paint_curves(painter, panel, frame, look);
        break;
    case PanelKind::bars:
        paint_bars(painter, panel, frame, look);
        break;
    case PanelKind::scatter:
        paint_scatter(painter, panel, frame, look, selected);
        paint_contours(painter, panel.scatter, frame, look);
        paint_map_texts(painter, panel.scatter, frame, look);
        break;
    case PanelKind::trade_off:
        paint_trade_off(painter, panel, frame, look);
        break;
    case PanelKind::heat:
        paint_heat_map(painter, panel, frame, look);
        break;
    }
    painter.restore();
}

void paint_figure(QPainter& painter, const Figure& figure, const QRectF& bounds, const Look& look) {
    painter.fillRect(bounds, look.background);
    const Legend legend(figure, bounds.width(), look);
    legend.paint(painter, bounds.topLeft());
    const int count = figure.panels.size();
    const int columns = std::clamp(figure.columns, 1, std::max(count, 1));
    const int rows = (count + columns - 1) / columns;
    const double gap = 0.4 * look.em();
    const std::optional<ColourScale> scale = shared_scale(figure);
    Look panel_look = look;
    panel_look.colour_bars = !scale;
    const double width = bounds.width() - (scale ? (colour_bar_room - 0.6) * look.em() : 0);
    const QSizeF pitch((width + gap) / columns, (bounds.height() - legend.height() + gap) / std::max(rows, 1));
    const QRectF first_cell(bounds.topLeft() + QPointF(0, legend.height()), pitch - QSizeF(gap, gap));
    const auto title_fits = [&](const auto& panel) {
        return label_fits(panel->title, look.font, line_width(first_cell, frame_of(*panel, first_cell, panel_look)));
    };
    panel_look.two_line_titles = look.paper && !std::ranges::all_of(figure.panels, title_fits);
    QRectF areas;
    bool hatched = false;
    for (int index = 0; index < count; ++index) {
        const int row = index / columns;
        const QRectF cell = first_cell.translated(index % columns * pitch.width(), row * pitch.height());
        const Frame frame = frame_of(*figure.panels[index], cell, panel_look);
        paint_panel(painter, *figure.panels[index], cell, frame, panel_look);
        areas |= frame.area;
        hatched = hatched || is_hatched(*figure.panels[index], frame, panel_look);
    }
    if (scale) {
        painter.setFont(look.font);
        paint_colour_bar(painter, *scale, areas, bounds.top(), look, hatched);
    }
}

} // namespace eigenscope::widgets
