#pragma once

#include "core/results/findings/finding.hpp"

#include <QWidget>

namespace eigenscope::widgets {

/// A tab of an open workspace. It works only while it is visible.
class Page : public QWidget {
public:
    /// Whether the step, split and pooling below the tabs bear on it.
    virtual bool uses_timeline() const { return true; }
    /// Turns to the part that a finding is about. The state has its runs, split and step already.
    virtual void turn_to(const results::View& /*view*/) {}
    /// Offers what it shows for export.
    virtual void export_page() = 0;
};

} // namespace eigenscope::widgets
