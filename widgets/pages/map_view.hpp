#pragma once

#include "widgets/pages/map_motion.hpp"
#include "widgets/pages/view_state.hpp"
#include "widgets/plot/panel_view.hpp"

#include <QVariantAnimation>

namespace eigenscope::widgets {

/// A scatter plot that shares its hover and selection with every other map. Shift adds to the selection and Ctrl
/// removes from it. The right and middle buttons always pan.
class MapView : public PanelView {
    Q_OBJECT

public:
    enum class Tool { lasso, box, pan };

    explicit MapView(ViewState& state);
    /// The points move there from their places on the last finished map, if that had the same examples.
    void set_panel(std::shared_ptr<const Panel> panel) override;
    void set_tool(Tool tool);
    /// Takes this map out of the shared selection.
    void unlink();
    /// Marks where a typed text lies.
    void set_star(std::optional<analysis::Point> place);
    const std::optional<analysis::Point>& star() const { return star_; }

    /// Draws lines to these examples from `example`, or from the star if that is negative.
    void set_neighbours(std::int64_t example, std::vector<std::int64_t> neighbours);
    const std::vector<std::int64_t>& neighbours() const { return neighbours_; }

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
    void mouseDoubleClickEvent(QMouseEvent* event) override;

private:
    std::optional<std::size_t> point_near(QPointF place);
    std::optional<QPointF> place_of(std::int64_t example);
    /// The points whose examples are flagged, or none if there are too many to mark one by one.
    std::vector<std::size_t> markable(const Selection& flagged) const;
    void find_marked();
    void paint_marks(QPainter& painter);
    QPolygonF outline() const;
    void select_inside(Qt::KeyboardModifiers modifiers);

    ViewState& state_;
    Tool tool_ = Tool::lasso;
    bool linked_ = true;
    QPolygonF trail_;
    std::optional<analysis::Point> star_;
    std::int64_t hovered_example_ = -1;
    std::int64_t linked_example_ = -1;
    std::vector<std::int64_t> neighbours_;
    std::vector<std::size_t> trailed_points_;
    std::vector<std::size_t> found_points_;
    std::shared_ptr<const Panel> settled_;
    std::optional<MapMotion> motion_;
    QVariantAnimation moving_;
};

} // namespace eigenscope::widgets
