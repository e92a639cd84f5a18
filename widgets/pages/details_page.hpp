#pragma once

#include "widgets/pages/page.hpp"
#include "widgets/pages/view_state.hpp"
#include "widgets/plot/controls.hpp"

class QCheckBox;
class QTextBrowser;

namespace eigenscope::widgets {

/// The chosen runs' settings, provenance, notes and errors, side by side.
class DetailsPage : public Page {
public:
    explicit DetailsPage(ViewState& state);
    bool uses_timeline() const override { return false; }
    /// Copies the page's text to the clipboard.
    void export_page() override;

protected:
    void showEvent(QShowEvent*) override { refresh(); }
    void changeEvent(QEvent* event) override;

private:
    void refresh();
    QString html_of(const std::vector<std::string>& ids) const;

    ViewState& state_;
    QLabel* hint_ = make_label({}, "muted");
    QCheckBox* only_differences_;
    QTextBrowser* text_;
    QString html_;
};

} // namespace eigenscope::widgets
