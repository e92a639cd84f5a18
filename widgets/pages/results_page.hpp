#pragma once

#include "core/results/tables/study_results.hpp"
#include "widgets/pages/page.hpp"
#include "widgets/pages/result_table.hpp"

class QListWidget;
class QStackedWidget;

namespace eigenscope::widgets {

class LegendView;
class PanelView;

/// Every table and plot of one topic that the study's finished runs support.
class ResultsPage : public Page {
public:
    explicit ResultsPage(ViewState& state, results::Topic topic = results::Topic::comparison);
    bool uses_timeline() const override { return false; }
    void turn_to(const results::View& view) override;
    void export_page() override;

protected:
    void showEvent(QShowEvent*) override { refresh(); }

private:
    QWidget* make_plot_side();
    void refresh();
    void add_slow_results();
    void set_results(results::Results results);
    void arrange_table();
    void show_current();
    void fill_list();
    /// The position of the current item among the tables and then the figures, or −1.
    int current_index() const;
    const results::SummaryFigure* current_plot() const;

    ViewState& state_;
    results::Topic topic_;
    results::Results results_;
    QListWidget* list_;
    QStackedWidget* sides_;
    QLabel* message_ = make_label("Reading the results…", "muted");
    ResultTable* table_;
    QLabel* plot_title_ = make_label({}, "heading");
    LegendView* legend_;
    PanelView* plot_;
    /// The key of the list entry to show as soon as it has been loaded.
    QString wanted_;
    BackgroundWork work_;
    BackgroundWork detailing_;
    std::uint64_t asked_stamp_ = 0;
};

} // namespace eigenscope::widgets
