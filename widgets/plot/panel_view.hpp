#pragma once

#include "widgets/plot/background_work.hpp"
#include "widgets/plot/frame.hpp"

#include <QImage>
#include <QWidget>
#include <memory>
#include <optional>

namespace eigenscope::widgets {

/// Shows a panel, with a readout under the pointer. The wheel zooms, dragging pans, and a double click resets both.
class PanelView : public QWidget {
    Q_OBJECT

public:
    PanelView();

    const std::shared_ptr<const Panel>& panel() const { return panel_; }
    virtual void set_panel(std::shared_ptr<const Panel> panel);
    const Frame& frame();
    /// Whether the picture on the screen shows the current panel, zoom and selection.
    bool is_current() const { return !stale_ && !painting_.busy() && !passing_; }
    const std::optional<Limits>& zoom() const { return zoom_; }
    void set_zoom(const std::optional<Limits>& zoom);
    /// Marks an x on curves, or a cell on a heat map.
    void set_mark(std::optional<QPointF> mark);

Q_SIGNALS:
    /// `place` is the nearest x on curves, the column and row on a heat map, and the indices of the series and of
    /// its point on a trade-off panel.
    void clicked(QPointF place);

protected:
    Look look() const;
    /// Discards the picture that is cached between paints.
    void invalidate();
    /// Paints this in place of the panel, as a frame of an animation does. Null ends that.
    void set_passing(std::shared_ptr<const Panel> passing);
    const std::shared_ptr<const Panel>& painted() const { return passing_ ? passing_ : panel_; }
    virtual const std::vector<bool>& selected() const;
    virtual void paint_overlay(QPainter& painter);
    virtual void hover(QPointF point);
    virtual void click(QPointF point, Qt::KeyboardModifiers modifiers);
    void show_tip(QPointF point, const QString& html);

    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void changeEvent(QEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void leaveEvent(QEvent* event) override;

private:
    std::optional<QPointF> place_at(QPointF point);
    bool zoomable() const;
    void renew_picture();

    std::shared_ptr<const Panel> panel_ = std::make_shared<Panel>(Panel{.message = "Drawing…"});
    std::shared_ptr<const Panel> passing_;
    std::optional<Frame> frame_;
    QImage picture_;
    /// The frame that the picture was painted in.
    Frame picture_frame_;
    bool stale_ = true;
    BackgroundWork painting_{[](const QString&) {}};
    std::optional<Limits> zoom_;
    std::optional<QPointF> mark_;
    std::optional<QPointF> hovered_;
    QPointF dragged_from_;
    bool dragging_ = false;
};

} // namespace eigenscope::widgets
