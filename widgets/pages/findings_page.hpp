#pragma once

#include "widgets/pages/page.hpp"
#include "widgets/pages/view_state.hpp"
#include "widgets/plot/background_work.hpp"

class QTextBrowser;

namespace eigenscope::widgets {

/// The study's findings, each with a link to the view that shows it.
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
    void write_findings();
    void follow(const QUrl& link);

    ViewState& state_;
    std::optional<std::vector<results::Finding>> findings_;
    QTextBrowser* text_;
    bool launching_ = false;
    std::uint64_t asked_stamp_ = 0;
    BackgroundWork reading_;
    BackgroundWork acting_;
};

} // namespace eigenscope::widgets
