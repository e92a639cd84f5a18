#pragma once

#include "widgets/form/draft.hpp"

#include <QWidget>

class QHBoxLayout;
class QToolButton;
class QVBoxLayout;

namespace eigenscope::form {

class SummaryLine;

/// A part that folds away. While folded it lists what is set inside it, so that no setting acts unseen.
class Disclosure : public QWidget {
    Q_OBJECT

public:
    /// `name` is the object name of the button that unfolds it.
    Disclosure(Draft& draft, const QString& name, const QString& title);

    void add(QWidget* widget);
    /// At the right, before those that were added earlier.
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

/// What a folded part says about this widget of its; empty for a setting that is left out.
void set_summary_entry(QWidget* widget, const QString& entry);

/// Unfolds every part around the widget, scrolls to it and gives it the focus.
void reveal(QWidget* widget);

} // namespace eigenscope::form
