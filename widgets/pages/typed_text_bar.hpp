#pragma once

#include "widgets/pages/typed_text.hpp"
#include "widgets/pages/view_state.hpp"
#include "widgets/plot/background_work.hpp"
#include "widgets/plot/controls.hpp"

class QLineEdit;

namespace eigenscope::widgets {

/// A field for typing a text, which shows each method's prediction for it.
class TypedTextBar : public QWidget {
public:
    /// `mark` is called with each answer, and with one that has no places to clear the marks.
    TypedTextBar(ViewState& state, std::function<void(const TypedText&)> mark);

    /// Takes the maps' resolved specifications, and the figure that was drawn from them.
    void set_maps(std::vector<results::PanelSpec> specs, Figure figure);

private:
    void ask();
    void show_answer(const TypedText& typed);

    ViewState& state_;
    std::function<void(const TypedText&)> mark_;
    std::vector<results::PanelSpec> specs_;
    Figure figure_;
    QLineEdit* text_;
    QLineEdit* pair_;
    QLabel* answer_ = make_label({});
    /// The text that was last submitted with Enter, until a field is edited.
    std::optional<launch::TextToTry> entered_;
    BackgroundWork asking_;
};

} // namespace eigenscope::widgets
