#include "widgets/pages/map_view.hpp"

#include "core/analysis/projection/picking.hpp"
#include "widgets/plot/map_texts.hpp"
#include "widgets/plot/readout.hpp"

#include <QApplication>
#include <QInputDialog>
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
    for (const auto signal : {&ViewState::selection_changed, &ViewState::hits_changed}) {
        connect(&state, signal, this, [this] {
            find_marked();
            invalidate();
        });
    }
    moving_.setStartValue(0.0);
    moving_.setEndValue(1.0);
    moving_.setDuration(500);
    moving_.setEasingCurve(QEasingCurve::InOutCubic);
    connect(&moving_, &QVariantAnimation::valueChanged, this, [this](const QVariant& share) {
        set_passing(motion_ && share.toDouble() < 1 ? motion_->at(share.toDouble()) : nullptr);
    });
    connect(&state, &ViewState::example_hovered, this, [this](const std::string& split, std::int64_t example) {
        const std::int64_t own = split == panel()->scatter.split ? example : -1;
        if (std::exchange(hovered_example_, own) != own) {
            update();
        }
    });
}

void MapView::set_panel(std::shared_ptr<const Panel> panel) {
    const std::shared_ptr<const Panel> shown = painted();
    const bool stays = this->panel()->scatter.points == panel->scatter.points;
    PanelView::set_panel(panel);
    if (!stays) {
        moving_.stop();
        motion_.reset();
        set_passing(nullptr);
        if (settled_ && MapMotion::joins(*settled_, *panel)) {
            motion_.emplace(*settled_, panel);
        }
        // The points of a map that was watched while it settled are there already.
        if (motion_ && !shown->scatter.is_settling && isVisible()) {
            set_passing(motion_->at(0));
            moving_.start();
        }
    }
    settled_ = panel->scatter.is_settling ? settled_ : std::move(panel);
    find_marked();
}

void MapView::set_neighbours(std::int64_t example, std::vector<std::int64_t> neighbours) {
    linked_example_ = example;
    neighbours_ = std::move(neighbours);
    update();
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
    // Without a selection, a search fades what it has not found.
    const Selection& own = state_.selection().examples.empty() ? state_.hits() : state_.selection();
    return linked_ && own.split == panel()->scatter.split ? own.examples : PanelView::selected();
}

QPolygonF MapView::outline() const {
    return tool_ == Tool::box ? QPolygonF(QRectF(trail_.front(), trail_.back())) : trail_;
}

std::optional<QPointF> MapView::place_of(std::int64_t example) {
    const Scatter& scatter = painted()->scatter;
    const auto found = std::ranges::lower_bound(scatter.examples, example);
    if (scatter.points.empty() || found == scatter.examples.end() || *found != example) {
        return std::nullopt;
    }
    const auto [x, y] = scatter.points[found - scatter.examples.begin()];
    return frame().to_canvas(x, y);
}

std::vector<std::size_t> MapView::markable(const Selection& flagged) const {
    constexpr std::size_t most_marks = 500;
    const Scatter& scatter = panel()->scatter;
    const std::size_t count = linked_ && flagged.split == scatter.split ? scatter.points.size() : 0;
    std::vector<std::size_t> points;
    for (std::size_t point = 0; point < count && points.size() <= most_marks; ++point) {
        if (const std::size_t example = scatter.examples[point];
            example < flagged.examples.size() && flagged.examples[example]) {
            points.push_back(point);
        }
    }
    return points.size() > most_marks ? std::vector<std::size_t>() : points;
}

void MapView::find_marked() {
    trailed_points_ = markable(motion_ ? state_.selection() : Selection());
    found_points_ = markable(state_.hits());
}

void MapView::paint_marks(QPainter& painter) {
    const auto place = [&](analysis::Point point) { return frame().to_canvas(point.x, point.y); };
    const analysis::Map& points = painted()->scatter.points;
    QColor faint = look().muted;
    faint.setAlphaF(0.35F);
    painter.setPen(QPen(faint, 0));
    for (const std::size_t point : trailed_points_) {
        painter.drawLine(place(motion_->origins()[point]), place(points[point]));
    }
    const QColor accent = palette().color(QPalette::Highlight);
    painter.setPen(QPen(accent, 0));
    for (const std::size_t point : found_points_) {
        painter.drawEllipse(place(points[point]), 5, 5);
    }
    const auto from = linked_example_ >= 0 ? place_of(linked_example_)
                      : star_              ? std::optional(place(*star_))
                                           : std::nullopt;
    painter.setPen(QPen(accent, 1.3));
    for (const std::int64_t neighbour : from ? neighbours_ : std::vector<std::int64_t>()) {
        if (const auto to = place_of(neighbour)) {
            painter.drawLine(*from, *to);
            painter.drawEllipse(*to, 4, 4);
        }
    }
    for (const auto& ringed : {place_of(hovered_example_), place_of(linked_example_)}) {
        for (const QPen& pen : {QPen(look().background, 4), QPen(look().ink, 1.6)}) {
            if (painter.setPen(pen); ringed) {
                painter.drawEllipse(*ringed, 6.5, 6.5);
            }
        }
    }
}

void MapView::paint_overlay(QPainter& painter) {
    const Scatter& scatter = panel()->scatter;
    paint_marks(painter);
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
    const double reach = reach_pixels * frame().limits.x.size() / frame().area.width();
    return frame().area.contains(place)
               ? analysis::nearest_point(painted()->scatter.points, {float(centre.x()), float(centre.y())}, reach)
               : std::nullopt;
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
    std::vector<bool> examples =
        (subtract || modifiers.testFlag(Qt::ShiftModifier)) && state_.selection().split == scatter.split
            ? state_.selection().examples
            : std::vector<bool>();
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

void MapView::mouseDoubleClickEvent(QMouseEvent* event) {
    const std::vector<MapText> texts = map_texts(panel()->scatter, frame(), look());
    const auto label = std::ranges::find_if(
        texts, [&](const MapText& own) { return own.region != nullptr && own.box.contains(event->position()); });
    if (label == texts.end()) {
        PanelView::mouseDoubleClickEvent(event);
        return;
    }
    auto* dialog = new QInputDialog(this);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setObjectName("rename_region");
    dialog->setWindowTitle("Rename this region");
    dialog->setLabelText("Name it, or leave the field empty to hide the label:");
    dialog->setTextValue(qt(label->region->text));
    connect(dialog, &QInputDialog::textValueSelected, this, [this, words = label->region->words](const QString& name) {
        state_.rename_region(words, name.simplified().toStdString());
    });
    dialog->open();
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
