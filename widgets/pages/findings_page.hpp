#pragma once

#include "core/results/findings/summary.hpp"
#include "widgets/pages/page.hpp"
#include "widgets/pages/view_state.hpp"
#include "widgets/plot/background_work.hpp"
#include "widgets/plot/controls.hpp"

class QTextBrowser;

namespace eigenscope::widgets {

class ResultTable;
class TradeOffCard;

/// Answers "which method should I use?" for the selected condition, with the advice, its plot and a row for each
/// method. The study's findings follow, each with a link to the view that shows it.
class FindingsPage : public Page {
public:
    explicit FindingsPage(ViewState& state);

    bool uses_timeline() const override { return false; }
    void export_page() override;

protected:
    void showEvent(QShowEvent*) override { refresh(); }
    void changeEvent(QEvent* event) override;

private:
    void refresh();
    const results::Summary* current_summary() const;
    void show_summary();
    void write_findings();
    bool can_launch() const;
    void add_seeds(std::size_t count);
    void follow(const QUrl& link);

    ViewState& state_;
    std::optional<std::vector<results::Finding>> findings_;
    std::vector<results::Summary> summaries_;
    /// The study and the condition that the page was last filled for.
    results::RunSelection shown_;
    QLabel* advice_ = make_label("Reading the results…", "heading");
    QLabel* grounds_ = make_label({}, "muted");
    QToolButton* more_seeds_;
    TradeOffCard* plot_;
    ResultTable* methods_;
    QTextBrowser* text_;
    bool launching_ = false;
    std::uint64_t asked_stamp_ = 0;
    BackgroundWork reading_;
    BackgroundWork acting_;
};

} // namespace eigenscope::widgets
