#pragma once

#include "widgets/form/draft.hpp"

#include <QWidget>

class QHBoxLayout;
class QToolButton;
class QVBoxLayout;

namespace eigenscope::form {

class SummaryLine;

/// A collapsible section. While folded, it lists the settings inside it, so that none takes effect unseen.
class Disclosure : public QWidget {
    Q_OBJECT

public:
    /// `name` is the object name of the button that unfolds it.
    Disclosure(Draft& draft, const QString& name, const QString& title);

    void add(QWidget* widget);
    /// Adds the widget on the header's right, before any that were added earlier.
    void add_to_header(QWidget* widget);
    void set_title(const QString& title);
    void set_bold();
    void set_open(bool open);

private:
    void summarise();

    QToolButton* toggle_;
    SummaryLine* summary_;
    QHBoxLayout* header_;
    QWidget* body_;
    QVBoxLayout* column_;
};

/// Sets the text that a folded section shows for this widget. It is empty for a setting that is left out.
void set_summary_entry(QWidget* widget, const QString& entry);

/// Unfolds every section around the widget, scrolls to the widget and gives it the focus.
void reveal(QWidget* widget);

} // namespace eigenscope::form
