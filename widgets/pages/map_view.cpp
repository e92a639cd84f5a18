#include "widgets/pages/map_view.hpp"

#include "widgets/plot/readout.hpp"

#include <QApplication>
#include <QMouseEvent>
#include <QPainter>
#include <algorithm>

namespace eigenscope::widgets {
namespace {

QPolygonF star_shape(double radius) {
    constexpr int corners = 10;
    QPolygonF star;
    for (int corner = 0; corner < corners; ++corner) {
        star << QLineF::fromPolar(corner % 2 == 0 ? radius : 0.45 * radius, 90 + 360.0 * corner / corners).p2();
    }
    return star;
}

} // namespace

MapView::MapView(ViewState& state) : state_(state) {
    set_tool(Tool::lasso);
    connect(&state, &ViewState::selection_changed, this, [this] { invalidate(); });
    connect(&state, &ViewState::example_hovered, this, [this](const std::string& split, std::int64_t example) {
        const std::int64_t own = split == panel()->scatter.split ? example : -1;
        if (std::exchange(hovered_example_, own) != own) {
            update();
        }
    });
}

void MapView::set_tool(Tool tool) {
    tool_ = tool;
    setCursor(tool == Tool::pan ? Qt::OpenHandCursor : Qt::CrossCursor);
}

void MapView::unlink() {
    linked_ = false;
    set_tool(Tool::pan);
}

void MapView::set_star(std::optional<analysis::Point> place) {
    if (std::exchange(star_, place) != place) {
        update();
    }
}

const std::vector<bool>& MapView::selected() const {
    return linked_ && state_.selection().split == panel()->scatter.split ? state_.selection().examples
                                                                         : PanelView::selected();
}

QPolygonF MapView::outline() const {
    return tool_ == Tool::box ? QPolygonF(QRectF(trail_.front(), trail_.back())) : trail_;
}

void MapView::paint_overlay(QPainter& painter) {
    const Scatter& scatter = panel()->scatter;
    if (const auto found = std::ranges::find(scatter.examples, hovered_example_); found != scatter.examples.end()) {
        const auto [x, y] = scatter.points[found - scatter.examples.begin()];
        for (const QPen& pen : {QPen(look().background, 4), QPen(look().ink, 1.6)}) {
            painter.setPen(pen);
            painter.drawEllipse(frame().to_canvas(x, y), 6.5, 6.5);
        }
    }
    if (star_ && !scatter.points.empty()) {
        // A star that lies outside the view is drawn at the view's edge.
        const QRectF area = frame().area;
        const QPointF place = frame().to_canvas(star_->x, star_->y);
        painter.setPen(QPen(look().background, 1.5));
        painter.setBrush(look().ink);
        painter.drawPolygon(star_shape(0.8 * look().em())
                                .translated(std::clamp(place.x(), area.left(), area.right()),
                                            std::clamp(place.y(), area.top(), area.bottom())));
    }
    if (trail_.size() > 1) {
        QColor fill = palette().color(QPalette::Highlight);
        painter.setPen(QPen(fill, 1.2));
        fill.setAlphaF(0.12F);
        painter.setBrush(fill);
        painter.drawPolygon(outline(), Qt::WindingFill);
    }
}

std::optional<std::size_t> MapView::point_near(QPointF place) {
    constexpr double reach_pixels = 9;
    const QPointF centre = frame().from_canvas(place);
    double least = std::pow(reach_pixels * frame().limits.x.size() / frame().area.width(), 2);
    std::optional<std::size_t> nearest;
    const analysis::Map& points = panel()->scatter.points;
    for (std::size_t point = 0; point < points.size(); ++point) {
        const QPointF offset = QPointF(points[point].x, points[point].y) - centre;
        if (const double distance = QPointF::dotProduct(offset, offset); distance < least) {
            least = distance;
            nearest = point;
        }
    }
    return frame().area.contains(place) ? nearest : std::nullopt;
}

void MapView::hover(QPointF point) {
    const std::optional<std::size_t> near = point_near(point);
    show_tip(point, near ? point_readout(*panel(), *near) : QString());
    Q_EMIT state_.example_hovered(panel()->scatter.split, near ? panel()->scatter.examples[*near] : -1);
}

void MapView::click(QPointF point, Qt::KeyboardModifiers modifiers) {
    if (const std::optional<std::size_t> near = point_near(point)) {
        Q_EMIT example_clicked(panel()->scatter.examples[*near]);
    } else if (modifiers == Qt::NoModifier) {
        state_.select({});
    }
}

void MapView::select_inside(Qt::KeyboardModifiers modifiers) {
    // Looking points up in a painted mask costs the same however long the outline is.
    QImage mask(size(), QImage::Format_Grayscale8);
    mask.fill(0);
    {
        QPainter painter(&mask);
        painter.setPen(Qt::NoPen);
        painter.setBrush(Qt::white);
        painter.drawPolygon(outline(), Qt::WindingFill);
    }
    const Scatter& scatter = panel()->scatter;
    const bool subtract = modifiers.testFlag(Qt::ControlModifier);
    std::vector<bool> examples = subtract || modifiers.testFlag(Qt::ShiftModifier) ? selected() : std::vector<bool>();
    examples.resize(scatter.rows->size());
    for (std::size_t point = 0; point < scatter.points.size(); ++point) {
        const QPointF place = frame().to_canvas(scatter.points[point].x, scatter.points[point].y);
        if (frame().area.contains(place) && mask.constScanLine(place.y())[static_cast<int>(place.x())] != 0) {
            examples[scatter.examples[point]] = !subtract;
        }
    }
    state_.select({scatter.split, std::move(examples)});
}

void MapView::mousePressEvent(QMouseEvent* event) {
    PanelView::mousePressEvent(event);
    if (event->button() == Qt::LeftButton && tool_ != Tool::pan) {
        trail_ = {event->position()};
    }
}

void MapView::mouseMoveEvent(QMouseEvent* event) {
    if (trail_.isEmpty()) {
        PanelView::mouseMoveEvent(event);
    } else {
        trail_ << event->position();
        update();
    }
}

void MapView::mouseReleaseEvent(QMouseEvent* event) {
    if (!trail_.isEmpty()) {
        trail_ << event->position();
    }
    const QSizeF reach = trail_.boundingRect().size();
    if (reach.width() + reach.height() > QApplication::startDragDistance() && !panel()->scatter.points.empty()) {
        select_inside(event->modifiers());
    } else {
        PanelView::mouseReleaseEvent(event);
    }
    trail_.clear();
    update();
}

} // namespace eigenscope::widgets
