#pragma once

#include "core/results/display/table.hpp"
#include "widgets/pages/view_state.hpp"
#include "widgets/plot/background_work.hpp"
#include "widgets/plot/controls.hpp"

class QHBoxLayout;
class QTableWidget;

namespace eigenscope::widgets {

/// A table with its title, caption and export. A click on a cell chooses its runs, and a double click opens them.
class ResultTable : public QWidget {
public:
    explicit ResultTable(ViewState& state);

    /// `row_tips` optionally holds a tooltip for each row.
    void set_table(results::Table table, const std::vector<std::string>& row_tips = {});
    void add_control(QWidget* control);
    /// Puts the caption below the cells and makes the table only as high as its rows, up to `most_rows`.
    void make_compact(int most_rows);
    void export_table();

private:
    QToolButton* make_copy_button();

    ViewState& state_;
    results::Table table_;
    QHBoxLayout* header_;
    QLabel* title_ = make_label({}, "heading");
    QLabel* caption_ = make_label({}, "muted");
    QTableWidget* cells_;
    /// It is 0 unless the table is compact.
    int most_rows_ = 0;
    BackgroundWork writing_;
};

} // namespace eigenscope::widgets
