#include "widgets/plot/series_layer.hpp"

#include <QPaintEngine>
#include <QPainter>

namespace eigenscope::widgets {
namespace {

class PathLayer : public SeriesLayer {
public:
    PathLayer(QPainter& painter, const Frame& frame) : painter_(painter), frame_(frame) {
        painter_.save();
        painter_.setClipRect(frame.area, Qt::IntersectClip);
    }

    void add_line(const QList<QPointF>& points, const QPen& pen) override {
        const QPolygonF line = on_canvas(points);
        // Qt's rasteriser takes quadratic time over a line that keeps crossing itself, so it gets short pieces.
        const qsizetype piece = painter_.paintEngine()->type() == QPaintEngine::Raster ? 32 : line.size();
        QPen own = pen;
        for (qsizetype first = 0; first + 1 < line.size(); first += piece) {
            const qsizetype count = std::min(piece + 1, line.size() - first);
            painter_.setPen(own);
            painter_.drawPolyline(&line[first], count);
            for (qsizetype at = first + 1; pen.style() != Qt::SolidLine && at < first + count; ++at) {
                own.setDashOffset(own.dashOffset() + QLineF(line[at - 1], line[at]).length() / pen.widthF());
            }
        }
    }

    void add_band(const QList<QPointF>& lower, const QList<QPointF>& upper, const QColor& colour) override {
        painter_.setPen(Qt::NoPen);
        painter_.setBrush(colour);
        painter_.drawPolygon(on_canvas(upper + QList<QPointF>(lower.rbegin(), lower.rend())), Qt::WindingFill);
    }

    void add_bars(const std::vector<Bars>& sets, double base) override {
        const double width = bar_width / sets.size();
        for (std::size_t set = 0; set < sets.size(); ++set) {
            for (std::size_t category = 0; category < sets[set].tops.size(); ++category) {
                const double left = category - bar_width / 2 + set * width;
                // A gap keeps neighbours apart in greyscale.
                const QRectF bar(frame_.to_canvas(left + 0.05 * width, sets[set].tops[category]),
                                 frame_.to_canvas(left + 0.95 * width, base));
                painter_.fillRect(bar.normalized(), sets[set].colour);
            }
        }
    }

    void finish() override { painter_.restore(); }

private:
    QPolygonF on_canvas(QList<QPointF> points) const {
        for (QPointF& point : points) {
            point = frame_.to_canvas(point.x(), point.y());
        }
        return points;
    }

    QPainter& painter_;
    const Frame& frame_;
};

} // namespace

std::unique_ptr<SeriesLayer> path_layer(QPainter& painter, const Frame& frame) {
    return std::make_unique<PathLayer>(painter, frame);
}

} // namespace eigenscope::widgets
