#pragma once

#include "widgets/plot/legend.hpp"

#include <QWidget>

namespace eigenscope::widgets {

/// One legend for all of a page's panels.
class LegendView : public QWidget {
public:
    void set_figure(Figure figure);

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    Legend legend() const;
    void fit();

    Figure figure_;
};

} // namespace eigenscope::widgets
