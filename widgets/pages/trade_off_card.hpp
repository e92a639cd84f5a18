#pragma once

#include "core/results/tables/study_results.hpp"
#include "widgets/pages/view_state.hpp"
#include "widgets/plot/background_work.hpp"
#include "widgets/plot/controls.hpp"

#include <QFrame>

class QMenu;

namespace eigenscope::widgets {

class LegendView;
class PanelView;

/// The plot of score against what was kept. It traces a run's path back to the pre-trained weights, and a click on a
/// point of a path offers to export that mix. Compared models that have no score show their CKA by layer here.
class TradeOffCard : public QFrame {
public:
    explicit TradeOffCard(ViewState& state);

    void set_figure(results::SummaryFigure figure);

private:
    void list_runs(QMenu& menu);
    void trace(const std::string& run, const std::string& label);
    void show_progress(const QString& words);
    void take(QPointF place);

    ViewState& state_;
    results::SummaryFigure figure_;
    LegendView* legend_;
    PanelView* view_;
    ElidedLabel* title_ = new ElidedLabel("title");
    QLabel* note_ = make_label({}, "note");
    QToolButton* trace_;
    QToolButton* cancel_;
    BackgroundWork tracing_;
};

} // namespace eigenscope::widgets
