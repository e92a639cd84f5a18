#include "widgets/plot/series_layer.hpp"

#include <QAreaSeries>
#include <QBarSeries>
#include <QBarSet>
#include <QChart>
#include <QGraphicsLayout>
#include <QGraphicsScene>
#include <QLineSeries>
#include <QPainter>
#include <QValueAxis>

namespace eigenscope::widgets {
namespace {

class ChartLayer : public SeriesLayer {
public:
    ChartLayer(QPainter& painter, const Frame& frame);

    void add_line(const QList<QPointF>& points, const QPen& pen) override;
    void add_band(const QList<QPointF>& lower, const QList<QPointF>& upper, const QColor& colour) override;
    void add_bars(const std::vector<Bars>& sets, double base) override;
    void finish() override;

private:
    void add(QAbstractSeries* series, double base = 0);

    QPainter& painter_;
    const Frame& frame_;
    QGraphicsScene scene_;
    QChart* chart_ = new QChart;
};

ChartLayer::ChartLayer(QPainter& painter, const Frame& frame) : painter_(painter), frame_(frame) {
    scene_.setItemIndexMethod(QGraphicsScene::NoIndex);
    scene_.addItem(chart_);
    chart_->setBackgroundVisible(false);
    chart_->legend()->hide();
    chart_->setMargins({});
    chart_->layout()->setContentsMargins(0, 0, 0, 0);
    // These hidden axes only set the scale. The visible axes are painted elsewhere, for every kind of panel.
    for (const Qt::Alignment side : {Qt::AlignBottom, Qt::AlignLeft}) {
        auto* axis = new QValueAxis;
        axis->hide();
        chart_->addAxis(axis, side);
    }
}

void ChartLayer::add(QAbstractSeries* series, double base) {
    chart_->addSeries(series);
    for (QAbstractAxis* axis : chart_->axes()) {
        series->attachAxis(axis);
    }
    chart_->axes(Qt::Horizontal).front()->setRange(frame_.limits.x.low, frame_.limits.x.high);
    chart_->axes(Qt::Vertical).front()->setRange(frame_.limits.y.low - base, frame_.limits.y.high - base);
}

void ChartLayer::add_line(const QList<QPointF>& points, const QPen& pen) {
    auto* line = new QLineSeries;
    line->replace(points);
    line->setPen(pen);
    add(line);
}

void ChartLayer::add_band(const QList<QPointF>& lower, const QList<QPointF>& upper, const QColor& colour) {
    auto* top = new QLineSeries;
    auto* bottom = new QLineSeries;
    top->replace(upper);
    bottom->replace(lower);
    auto* band = new QAreaSeries(top, bottom);
    top->setParent(band);
    bottom->setParent(band);
    band->setPen(QPen(Qt::NoPen));
    band->setBrush(colour);
    add(band);
}

void ChartLayer::add_bars(const std::vector<Bars>& sets, double base) {
    auto* series = new QBarSeries;
    series->setBarWidth(bar_width);
    for (const Bars& bars : sets) {
        auto* set = new QBarSet({});
        for (const double top : bars.tops) {
            set->append(top - base);
        }
        set->setPen(QPen(Qt::NoPen));
        set->setBrush(bars.colour);
        series->append(set);
    }
    // Qt Charts' bars always rise from zero, so the axis moves instead.
    add(series, base);
}

void ChartLayer::finish() {
    const QRectF own(QPointF(), frame_.area.size());
    chart_->setGeometry(own);
    chart_->setPlotArea(own);
    chart_->layout()->activate();
    scene_.render(&painter_, frame_.area, own, Qt::IgnoreAspectRatio);
}

} // namespace

std::unique_ptr<SeriesLayer> chart_layer(QPainter& painter, const Frame& frame) {
    return std::make_unique<ChartLayer>(painter, frame);
}

} // namespace eigenscope::widgets
