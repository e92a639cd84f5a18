#pragma once

#include <QWidget>

namespace eigenscope::widgets {

/// A tab of an open workspace. It works only while it is visible.
class Page : public QWidget {
public:
    /// Whether the step, split and pooling below the tabs bear on it.
    virtual bool uses_timeline() const { return true; }
    /// Offers what it shows for export.
    virtual void export_page() = 0;
};

} // namespace eigenscope::widgets
