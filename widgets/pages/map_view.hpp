#pragma once

#include "widgets/pages/view_state.hpp"
#include "widgets/plot/panel_view.hpp"

namespace eigenscope::widgets {

/// A scatter plot that shares its hover and selection with every other map. Shift adds to the selection and Ctrl
/// removes from it. The right and middle buttons always pan.
class MapView : public PanelView {
    Q_OBJECT

public:
    enum class Tool { lasso, box, pan };

    explicit MapView(ViewState& state);
    void set_tool(Tool tool);
    /// Takes this map out of the shared selection.
    void unlink();
    /// Marks where a typed text lies.
    void set_star(std::optional<analysis::Point> place);
    const std::optional<analysis::Point>& star() const { return star_; }

Q_SIGNALS:
    void example_clicked(std::int64_t example);

protected:
    const std::vector<bool>& selected() const override;
    void paint_overlay(QPainter& painter) override;
    void hover(QPointF point) override;
    void click(QPointF point, Qt::KeyboardModifiers modifiers) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;

private:
    std::optional<std::size_t> point_near(QPointF place);
    QPolygonF outline() const;
    void select_inside(Qt::KeyboardModifiers modifiers);

    ViewState& state_;
    Tool tool_ = Tool::lasso;
    bool linked_ = true;
    QPolygonF trail_;
    std::optional<analysis::Point> star_;
    std::int64_t hovered_example_ = -1;
};

} // namespace eigenscope::widgets
