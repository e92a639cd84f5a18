#include "widgets/plot/legend_view.hpp"

#include <QPainter>
#include <cmath>

namespace eigenscope::widgets {

void LegendView::set_figure(Figure figure) {
    figure_ = std::move(figure);
    fit();
    update();
}

Legend LegendView::legend() const {
    Look look = screen_look(palette(), font());
    look.font.setPixelSize(fontInfo().pixelSize());
    return {figure_, static_cast<double>(width()), look};
}

void LegendView::fit() {
    // The height is at least one line, so that the page does not jump while its panels are redrawn.
    setFixedHeight(std::ceil(std::max(legend().height(), 1.45 * fontInfo().pixelSize())));
}

void LegendView::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    legend().paint(painter, {});
}

void LegendView::resizeEvent(QResizeEvent*) {
    fit();
}

} // namespace eigenscope::widgets
