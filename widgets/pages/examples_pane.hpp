#pragma once

#include "widgets/pages/confusion_pane.hpp"
#include "widgets/pages/example_model.hpp"
#include "widgets/pages/view_state.hpp"
#include "widgets/plot/background_work.hpp"
#include "widgets/plot/controls.hpp"

#include <QFrame>

class QLineEdit;
class QMenu;
class QTableView;

namespace eigenscope::widgets {

/// Lists the examples on the maps (the selected ones, or all), and searches them.
class ExamplesPane : public QFrame {
public:
    using OnClick = std::function<void(const results::PanelSpec& map, std::int64_t example)>;

    /// `on_click` gets the example of a clicked row, with the map of the run in whose column the click was.
    ExamplesPane(ViewState& state, OnClick on_click);

    /// Takes the maps' resolved specifications, and the figure that was drawn from them.
    void set_maps(std::vector<results::PanelSpec> specs, Figure figure);
    /// Makes the example's row the current one, if it is listed.
    void point_to(const std::string& split, std::int64_t example);

private:
    QLayout* make_header();
    void set_up_table();
    void refresh();
    void fill_disagreements(QMenu& menu);
    void add_disagreement(QMenu& menu, const std::string& title, std::vector<bool> chosen);
    void export_examples();

    ViewState& state_;
    OnClick on_click_;
    std::vector<results::PanelSpec> specs_;
    Figure figure_;
    ExampleModel* model_;
    QTableView* table_;
    QLineEdit* search_;
    Chooser* filter_;
    QLabel* count_ = make_label({}, "title");
    QToolButton* clear_ = nullptr;
    QToolButton* disagreements_ = nullptr;
    QToolButton* show_confusion_ = nullptr;
    ConfusionPane* confusion_;
    std::uint64_t listed_stamp_ = 0;
    BackgroundWork listing_;
    BackgroundWork writing_;
};

} // namespace eigenscope::widgets
