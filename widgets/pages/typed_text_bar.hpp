#pragma once

#include "core/results/predicting.hpp"
#include "widgets/pages/view_state.hpp"
#include "widgets/plot/background_work.hpp"
#include "widgets/plot/controls.hpp"

class QLineEdit;

namespace eigenscope::widgets {

/// Takes a text, and shows what each method predicts for it.
class TypedTextBar : public QWidget {
public:
    using Places = std::vector<std::optional<analysis::Point>>;

    /// `mark` gets the text's place on each map, or none to clear them.
    TypedTextBar(ViewState& state, std::function<void(const Places&)> mark);

    /// The maps' resolved recipes, and what they show.
    void set_maps(std::vector<results::PanelSpec> specs, Figure figure);

private:
    void ask();
    void show_answer(const results::TypedText& typed);

    ViewState& state_;
    std::function<void(const Places&)> mark_;
    std::vector<results::PanelSpec> specs_;
    Figure figure_;
    QLineEdit* text_;
    QLineEdit* pair_;
    QLabel* answer_ = make_label({});
    /// What was last entered, which the fields may no longer hold.
    std::optional<results::TextToTry> entered_;
    BackgroundWork asking_;
};

} // namespace eigenscope::widgets
