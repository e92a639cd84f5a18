#pragma once

#include "core/results/findings/finding.hpp"

#include <QWidget>

namespace eigenscope::widgets {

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

} // namespace eigenscope::widgets
