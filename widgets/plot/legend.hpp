#pragma once

#include "widgets/plot/look.hpp"

#include <QPointF>
#include <vector>

class QPainter;

namespace eigenscope::widgets {

/// The keys of all of a figure's panels, each once, laid out in lines of a given width.
class Legend {
public:
    struct Entry {
        Key key;
        PanelKind kind;
        QPointF corner;
    };

    Legend(const Figure& figure, double width, Look look);

    const std::vector<Entry>& entries() const { return entries_; }
    double height() const { return height_; }
    void paint(QPainter& painter, QPointF corner) const;

private:
    void lay_out(double width, double longest_line);
    double sample_width(PanelKind kind) const;

    Look look_;
    std::vector<Entry> entries_;
    double height_ = 0;
};

} // namespace eigenscope::widgets
