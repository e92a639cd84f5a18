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
class QTextBrowser;

namespace eigenscope::widgets {

/// Lists the examples on the maps (the selected ones, or all), and shows one example's nearest neighbours.
class ExamplesPane : public QFrame {
public:
    explicit ExamplesPane(ViewState& state);

    /// Takes the maps' resolved specifications, and the figure that was drawn from them.
    void set_maps(std::vector<results::PanelSpec> specs, Figure figure);
    /// Shows the example's nearest neighbours in this map's vectors, before and after fine-tuning.
    void show_neighbours(const results::PanelSpec& map, std::int64_t example);

private:
    QLayout* make_header();
    void set_up_table();
    void refresh();
    void fill_disagreements(QMenu& menu);
    void add_disagreement(QMenu& menu, const std::string& title, std::vector<bool> chosen);
    void export_examples();

    ViewState& state_;
    std::vector<results::PanelSpec> specs_;
    Figure figure_;
    ExampleModel* model_;
    QTableView* table_;
    QLineEdit* search_;
    Chooser* filter_;
    QLabel* count_ = make_label({}, "title");
    QToolButton* clear_ = nullptr;
    QToolButton* disagreements_ = nullptr;
    QTextBrowser* neighbours_;
    ConfusionPane* confusion_;
    std::uint64_t listed_stamp_ = 0;
    BackgroundWork listing_;
    BackgroundWork finding_;
    BackgroundWork writing_;
};

} // namespace eigenscope::widgets
