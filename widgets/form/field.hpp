#pragma once

#include "widgets/form/binding.hpp"
#include "widgets/form/draft.hpp"

#include <QWidget>

class QComboBox;
class QHBoxLayout;
class QLineEdit;
class QToolButton;

namespace eigenscope::form {

class Note;

struct FieldSpec {
    /// The study file's key, which is also the line edit's object name.
    std::string key;
    std::string label;
    /// Describes the default that applies while the field is empty.
    std::string placeholder;
    /// If set, the field has a drop-down list. Any other text may still be typed.
    std::optional<std::vector<std::string>> suggestions;
    /// The number of FieldGrid columns that the field spans.
    int span = 1;
    /// The tooltip. If it is empty, a FieldGrid takes the help that core/study declares for the key.
    std::string help;
    /// Whether spaces at the ends are part of the value, as they are of a prompt.
    bool keeps_spaces = false;
};

/// A labelled line edit for one value, with any error shown underneath.
class Field : public QWidget {
    Q_OBJECT

public:
    Field(Draft& draft, FieldSpec spec, Binding binding);

    const FieldSpec& spec() const { return spec_; }
    std::string text() const;
    /// Sets the text as if the user had typed it.
    void set_text(const std::string& text);
    void set_placeholder(const std::string& text);
    void set_suggestions(const std::vector<std::string>& suggestions);
    QToolButton* add_button(const QString& name, const QString& text, const QString& tip);
    QLineEdit* line_edit() const { return edit_; }

    /// `check` looks at the value after every edit of the study and every new finding. It throws InputError, or returns
    /// a remark to show, which may be empty.
    void set_check(std::function<std::string()> check);

    /// The field's error message, or an empty string.
    const std::string& problem() const { return problem_; }
    /// Whether the text cannot be parsed, so that the study still holds an earlier value.
    bool unreadable() const { return unreadable_; }

protected:
    void paintEvent(QPaintEvent* event) override;
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void review();

    FieldSpec spec_;
    Binding binding_;
    std::function<std::string()> check_;
    std::string problem_;
    bool unreadable_ = false;
    QComboBox* combo_ = nullptr;
    QLineEdit* edit_;
    QHBoxLayout* row_;
    Note* note_;
};

} // namespace eigenscope::form
