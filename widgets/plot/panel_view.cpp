#include "widgets/plot/panel_view.hpp"

#include "widgets/plot/panel_painter.hpp"
#include "widgets/plot/readout.hpp"
#include "widgets/plot/trade_off_painter.hpp"

#include <QApplication>
#include <QElapsedTimer>
#include <QMouseEvent>
#include <QPainter>
#include <QTimer>
#include <QToolTip>
#include <cmath>

namespace eigenscope::widgets {
namespace {

Range scaled_about(Range range, double centre, double factor) {
    const Range scaled{centre + (range.low - centre) * factor, centre + (range.high - centre) * factor};
    // The zoom is limited, because tick labels would run out of digits.
    return scaled.size() > 1e-6 * std::abs(centre) && scaled.size() > 1e-30 && scaled.size() < 1e30 ? scaled : range;
}

/// Whether painting the panel's curves, even thinned to this width, could stall the window.
bool has_long_curves(const Panel& panel, int width) {
    constexpr std::size_t most_points = 1000;
    std::size_t points = 0;
    for (const Series& series : panel.series) {
        points += std::min<std::size_t>(series.x.size(), width) * (series.raw.empty() && series.spread.empty() ? 1 : 2);
    }
    return points > most_points;
}

/// The time that all panels have spent painting since the event loop last ran.
qint64& painting_milliseconds() {
    static qint64 spent = 0;
    return spent;
}

} // namespace

PanelView::PanelView() {
    setMouseTracking(true);
    setMinimumSize(120, 90);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
}

void PanelView::set_panel(std::shared_ptr<const Panel> panel) {
    panel_ = std::move(panel);
    // On a trade-off panel this holds indices, which another panel need not have.
    hovered_ = panel_->kind == PanelKind::trade_off ? std::nullopt : hovered_;
    setAccessibleName(qt(panel_->title.empty() ? panel_->y.label : panel_->title));
    invalidate();
}

const Frame& PanelView::frame() {
    if (!frame_) {
        frame_ = frame_of(*painted(), rect(), look(), zoom_);
    }
    return *frame_;
}

void PanelView::set_zoom(const std::optional<Limits>& zoom) {
    zoom_ = zoom;
    invalidate();
}

void PanelView::set_mark(std::optional<QPointF> mark) {
    if (std::exchange(mark_, mark) != mark) {
        update();
    }
}

Look PanelView::look() const {
    return screen_look(palette(), font());
}

void PanelView::invalidate() {
    frame_.reset();
    stale_ = true;
    update();
}

void PanelView::set_passing(std::shared_ptr<const Panel> passing) {
    passing_ = std::move(passing);
    invalidate();
}

const std::vector<bool>& PanelView::selected() const {
    static const std::vector<bool> none;
    return none;
}

bool PanelView::zoomable() const {
    return panel_->message.empty() && panel_->kind != PanelKind::bars && panel_->kind != PanelKind::heat;
}

void PanelView::renew_picture() {
    constexpr qint64 most_milliseconds = 20;
    stale_ = false;
    const auto paint = [panel = painted(), bounds = rect(), ratio = devicePixelRatioF(), own_frame = frame(),
                        own_look = look(), chosen = selected()] {
        QImage picture(bounds.size() * ratio, QImage::Format_RGB32);
        picture.setDevicePixelRatio(ratio);
        picture.fill(own_look.background);
        QPainter painter(&picture);
        paint_panel(painter, *panel, bounds, own_frame, own_look, chosen);
        return picture;
    };
    constexpr std::size_t most_points_at_once = 30'000;
    if (has_long_curves(*panel_, width()) || panel_->scatter.points.size() > most_points_at_once ||
        painting_milliseconds() > most_milliseconds) {
        painting_.start([paint](const Progress&, const BackgroundWork::Post&) { return paint(); },
                        [this, own_frame = frame()](QImage picture) {
                            picture_ = std::move(picture);
                            picture_frame_ = own_frame;
                            update();
                        });
        return;
    }
    QElapsedTimer timer;
    timer.start();
    picture_ = paint();
    picture_frame_ = frame();
    painting_milliseconds() += timer.elapsed();
    QTimer::singleShot(0, [] { painting_milliseconds() = 0; });
}

void PanelView::paintEvent(QPaintEvent*) {
    // A worker's picture is awaited and never cancelled, since a drag would otherwise show nothing until it ends.
    if (!painting_.busy() && (stale_ || picture_.devicePixelRatio() != devicePixelRatioF())) {
        renew_picture();
    }
    QPainter painter(this);
    if (picture_.size() == size() * devicePixelRatioF()) {
        painter.drawImage(0, 0, picture_);
        if (zoom_ && panel_->kind == PanelKind::scatter && painting_.busy()) {
            // Until the worker has a new picture, the old one follows the pointer.
            const auto [x, y] = picture_frame_.limits;
            const QRectF area = picture_frame_.area;
            painter.fillRect(frame().area, look().background);
            painter.setClipRect(frame().area);
            painter.drawImage(QRectF(frame().to_canvas(x.low, y.high), frame().to_canvas(x.high, y.low)), picture_,
                              QRectF(area.topLeft() * devicePixelRatioF(), area.size() * devicePixelRatioF()));
        }
    } else {
        painter.drawImage(rect(), picture_);
    }
    if (panel_->message.empty()) {
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setClipRect(frame().area.adjusted(-1, -1, 1, 1));
        paint_overlay(painter);
        if (zoom_) {
            painter.setPen(look().muted);
            painter.drawText(frame().area.adjusted(0, 2, -4, 0),
                             Qt::AlignRight | (panel_->kind == PanelKind::scatter ? Qt::AlignBottom : Qt::AlignTop),
                             "Zoomed; double-click to reset");
        }
    }
}

void PanelView::paint_overlay(QPainter& painter) {
    for (const auto& [place, pen] :
         {std::pair(hovered_, QPen(look().muted, 1, Qt::DotLine)), std::pair(mark_, QPen(look().ink, 1.2))}) {
        if (!place) {
            continue;
        }
        painter.setPen(pen);
        if (panel_->kind == PanelKind::heat) {
            const QRectF cell(frame().to_canvas(place->x() - 0.5, place->y() + 0.5),
                              frame().to_canvas(place->x() + 0.5, place->y() - 0.5));
            painter.drawRect(cell);
            painter.setPen(look().background);
            painter.drawRect(cell.adjusted(1, 1, -1, -1));
        } else if (panel_->kind == PanelKind::trade_off) {
            const Series& series = panel_->series.at(place->toPoint().x());
            const int point = place->toPoint().y();
            painter.setPen(QPen(look().ink, 1.2));
            painter.drawEllipse(frame().to_canvas(series.x[point], series.y[point]), 6, 6);
        } else {
            const double x = frame().to_canvas(place->x(), 0).x();
            painter.drawLine(QPointF(x, frame().area.top()), QPointF(x, frame().area.bottom()));
        }
    }
}

std::optional<QPointF> PanelView::place_at(QPointF point) {
    if (!panel_->message.empty() || !frame().area.adjusted(1, 1, -1, -1).contains(point)) {
        return {};
    }
    if (panel_->kind == PanelKind::trade_off) {
        return trade_off_point_at(*panel_, frame(), point, 1.2 * look().em());
    }
    const QPointF place = frame().from_canvas(point);
    if (panel_->kind == PanelKind::heat) {
        return place.toPoint();
    }
    const std::optional<double> x = nearest_x(*panel_, place.x());
    return x ? std::optional(QPointF(*x, 0)) : std::nullopt;
}

void PanelView::show_tip(QPointF point, const QString& html) {
    if (html.isEmpty()) {
        QToolTip::hideText();
    } else {
        QToolTip::showText(mapToGlobal(point).toPoint() + QPoint(8, 4), html, this);
    }
}

void PanelView::hover(QPointF point) {
    hovered_ = place_at(point);
    update();
    if (!hovered_) {
        show_tip(point, {});
    } else if (panel_->kind == PanelKind::heat) {
        show_tip(point, cell_readout(*panel_, hovered_->x(), hovered_->y()));
    } else if (panel_->kind == PanelKind::trade_off) {
        show_tip(point, trade_off_readout(*panel_, panel_->series.at(hovered_->toPoint().x()), hovered_->y()));
    } else {
        show_tip(point, series_readout(*panel_, hovered_->x(), look()));
    }
}

void PanelView::click(QPointF point, Qt::KeyboardModifiers) {
    if (const std::optional<QPointF> place = place_at(point)) {
        Q_EMIT clicked(*place);
    }
}

void PanelView::resizeEvent(QResizeEvent*) {
    invalidate();
}

void PanelView::changeEvent(QEvent* event) {
    if (event->type() == QEvent::PaletteChange || event->type() == QEvent::FontChange) {
        invalidate();
    }
}

void PanelView::wheelEvent(QWheelEvent* event) {
    if (!zoomable()) {
        event->ignore();
        return;
    }
    const double factor = std::pow(0.8, event->angleDelta().y() / 120.0);
    const QPointF centre = frame().from_canvas(event->position());
    Limits limits = frame().limits;
    const bool both = panel_->kind != PanelKind::curves;
    const bool vertical = event->modifiers().testFlag(Qt::ControlModifier);
    limits.x = scaled_about(limits.x, centre.x(), both || !vertical ? factor : 1);
    limits.y = scaled_about(limits.y, centre.y(), both || vertical ? factor : 1);
    set_zoom(limits);
}

void PanelView::mousePressEvent(QMouseEvent* event) {
    dragged_from_ = event->position();
    dragging_ = false;
}

void PanelView::mouseMoveEvent(QMouseEvent* event) {
    if (event->buttons() == Qt::NoButton) {
        hover(event->position());
        return;
    }
    dragging_ = dragging_ || (event->position() - dragged_from_).manhattanLength() > QApplication::startDragDistance();
    if (dragging_ && zoomable()) {
        const QPointF shift = frame().from_canvas(dragged_from_) - frame().from_canvas(event->position());
        const auto [x, y] = frame().limits;
        set_zoom(Limits{{x.low + shift.x(), x.high + shift.x()}, {y.low + shift.y(), y.high + shift.y()}});
        dragged_from_ = event->position();
    }
}

void PanelView::mouseReleaseEvent(QMouseEvent* event) {
    if (!dragging_ && event->button() == Qt::LeftButton) {
        click(event->position(), event->modifiers());
    }
}

void PanelView::mouseDoubleClickEvent(QMouseEvent*) {
    // This keeps the release that follows from counting as a click.
    dragging_ = true;
    set_zoom({});
}

void PanelView::leaveEvent(QEvent*) {
    hover({-100, -100});
}

} // namespace eigenscope::widgets
