#pragma once

#include "widgets/pages/view_state.hpp"
#include "widgets/plot/controls.hpp"

#include <QTimer>

class QSlider;

namespace eigenscope::widgets {

/// Chooses the step, split and pooling that all views share. The slider stops at snapshots, and at its right end it
/// follows training.
class Timeline : public QWidget {
public:
    explicit Timeline(ViewState& state);

    void step_by(int snapshots);
    void toggle_play();

private:
    void refresh();
    void set_playing(bool playing);

    ViewState& state_;
    std::vector<int> steps_;
    QToolButton* play_;
    QSlider* slider_;
    QLabel* step_ = make_label({});
    Chooser* split_;
    Chooser* pooling_;
    QTimer playing_;
};

} // namespace eigenscope::widgets
