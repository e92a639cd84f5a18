#pragma once

#include "core/results/examples/examples.hpp"
#include "widgets/pages/view_state.hpp"
#include "widgets/plot/controls.hpp"

class QTableWidget;

namespace eigenscope::widgets {

/// One method's confusion matrix over its seeds, with each class's scores. A click on a cell selects its examples.
class ConfusionPane : public QWidget {
public:
    explicit ConfusionPane(ViewState& state);

    void set_examples(std::shared_ptr<const results::Examples> examples);

protected:
    void showEvent(QShowEvent*) override { refresh(); }

private:
    void refresh();
    void fill_row(int row, double seeds);
    void select_cell(int row, int column);

    ViewState& state_;
    std::shared_ptr<const results::Examples> examples_ = std::make_shared<results::Examples>();
    results::Confusion confusion_;
    /// The true labels, followed by any other classes that were predicted.
    std::vector<std::string> classes_;
    Chooser* method_;
    ElidedLabel* note_ = new ElidedLabel("muted");
    QTableWidget* cells_;
};

} // namespace eigenscope::widgets
