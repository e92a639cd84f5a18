#pragma once

#include "widgets/plot/frame.hpp"

#include <QRectF>
#include <QString>

class QPainter;

namespace eigenscope::widgets {

/// Words that stand on a map.
struct MapText {
    QRectF box;
    QString text;
    /// The region that they name, or null for an example's own text.
    const results::RegionLabel* region = nullptr;
};

/// The labels of the finest level of regions that has room at this zoom, without those that would overlap a larger
/// region's. On the screen, a view of few enough points gets their texts instead.
std::vector<MapText> map_texts(const Scatter& scatter, const Frame& frame, const Look& look);

void paint_map_texts(QPainter& painter, const Scatter& scatter, const Frame& frame, const Look& look);
void paint_contours(QPainter& painter, const Scatter& scatter, const Frame& frame, const Look& look);

} // namespace eigenscope::widgets
