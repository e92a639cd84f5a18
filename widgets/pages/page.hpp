#pragma once

#include "core/results/findings/finding.hpp"

#include <QWidget>

namespace eigenscope::widgets {

class ViewState;

/// A tab of an open workspace. It works only while it is visible.
class Page : public QWidget {
public:
    /// Whether the page depends on the step, split and pooling that are chosen below it.
    virtual bool uses_timeline() const { return true; }
    /// Shows the part of the page that a finding is about. The ViewState already has the finding's runs, split and
    /// step.
    virtual void turn_to(const results::View& /*view*/) {}
    /// Lets the user export what the page shows.
    virtual void export_page() = 0;
};

/// Declares a page. Each file in list.inc defines `PageMaker declare_FILE()`.
struct PageMaker {
    /// The name by which findings and other pages ask for it.
    std::string name;
    /// The title of its tab, and of its entry in the View menu.
    std::string title;
    /// The window calls this when the page is first shown, and owns the page.
    Page* (*make)(ViewState& state);
};

template <typename Made>
Page* make_page(ViewState& state) {
    return new Made(state);
}

/// All pages, in the order of the tabs.
const std::vector<PageMaker>& page_makers();

/// Throws InputError if there is no such page.
const PageMaker& find_page(std::string_view name);

} // namespace eigenscope::widgets
