#include "widgets/form/field.hpp"

#include "core/base/error.hpp"
#include "core/base/strings.hpp"
#include "widgets/form/disclosure.hpp"
#include "widgets/form/note.hpp"
#include "widgets/form/qt_text.hpp"

#include <QBoxLayout>
#include <QComboBox>
#include <QEvent>
#include <QLineEdit>
#include <QPainter>
#include <QToolButton>

namespace eigenscope::form {
namespace {

QComboBox* suggestion_box() {
    auto* combo = new QComboBox;
    combo->setEditable(true);
    combo->setInsertPolicy(QComboBox::NoInsert);
    combo->setFocusPolicy(Qt::StrongFocus);
    combo->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    combo->setMinimumContentsLength(4);
    combo->setMaxVisibleItems(20);
    // Completing in line, or ignoring case, would change what was typed.
    combo->setCompleter(nullptr);
    return combo;
}

} // namespace

Field::Field(Draft& draft, FieldSpec spec, Binding binding)
    : spec_(std::move(spec)), binding_(std::move(binding)), combo_(spec_.suggestions ? suggestion_box() : nullptr),
      edit_(combo_ != nullptr ? combo_->lineEdit() : new QLineEdit), row_(new QHBoxLayout), note_(new Note(this)) {
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(2, 2, 2, 2);
    column->setSpacing(3);
    if (!spec_.label.empty()) {
        auto* label = new QLabel(qt(spec_.label));
        label->setMinimumWidth(1);
        column->addWidget(label);
    }
    row_->setSpacing(4);
    row_->addWidget(combo_ != nullptr ? static_cast<QWidget*>(combo_) : edit_, 1);
    column->addLayout(row_);
    note_->setObjectName("remark");
    column->addWidget(note_);
    column->addStretch();

    setObjectName(qt(spec_.key + "_field"));
    setToolTip(
        QString("<p>%1</p><p>In a study file: <code>%2</code></p>").arg(qt(spec_.help).toHtmlEscaped(), qt(spec_.key)));
    edit_->setObjectName(qt(spec_.key));
    edit_->setAccessibleName(qt(spec_.label.empty() ? spec_.key : spec_.label));
    edit_->setMaxLength(std::numeric_limits<int>::max());
    edit_->setText(qt(binding_.text()));
    set_placeholder(spec_.placeholder);
    if (combo_ != nullptr) {
        combo_->installEventFilter(this);
        set_suggestions(*spec_.suggestions);
    }

    connect(edit_, &QLineEdit::textChanged, this, [this, &draft] {
        unreadable_ = true;
        review();
        Q_EMIT draft.edited();
    });
    connect(&draft, &Draft::edited, this, &Field::review);
    connect(&draft, &Draft::removed, this, &Field::review);
    connect(&draft, &Draft::findings_changed, this, &Field::review);
    review();
}

std::string Field::text() const {
    const auto typed = edit_->text().toStdString();
    return spec_.keeps_spaces ? typed : std::string(trimmed(typed));
}

void Field::set_text(const std::string& text) {
    edit_->setText(qt(text));
}

void Field::set_placeholder(const std::string& text) {
    edit_->setPlaceholderText(qt(text));
}

void Field::set_suggestions(const std::vector<std::string>& suggestions) {
    if (combo_->count() > 0 && suggestions == spec_.suggestions) {
        return;
    }
    spec_.suggestions = suggestions;
    if (suggestions.empty() && combo_->count() == 0) {
        return;
    }
    // Filling the list replaces the text.
    const QSignalBlocker quiet(edit_);
    const auto typed = edit_->text();
    const int cursor = edit_->cursorPosition();
    combo_->clear();
    for (const auto& suggestion : suggestions) {
        combo_->addItem(qt(suggestion));
    }
    combo_->setCurrentIndex(-1);
    edit_->setText(typed);
    edit_->setCursorPosition(cursor);
}

QToolButton* Field::add_button(const QString& name, const QString& text, const QString& tip) {
    auto* button = new QToolButton;
    button->setObjectName(name);
    button->setText(text);
    button->setToolTip(tip);
    button->setAccessibleName(tip);
    row_->addWidget(button);
    return button;
}

void Field::set_check(std::function<std::string()> check) {
    check_ = std::move(check);
    review();
}

void Field::review() {
    try {
        if (unreadable_) {
            binding_.assign(text());
            unreadable_ = false;
        }
        note_->say(check_ ? check_() : std::string());
        problem_.clear();
    } catch (const InputError& error) {
        problem_ = error.what();
        note_->say(problem_, Emphasis::error);
    }
    set_summary_entry(this, text().empty() ? QString() : qt(spec_.label + ": " + text()));
    update();
}

void Field::paintEvent(QPaintEvent* /*event*/) {
    if (problem_.empty()) {
        return;
    }
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(colour_of(Emphasis::error, palette()), 2));
    painter.drawRoundedRect(QRectF(row_->itemAt(0)->widget()->geometry()).adjusted(-0.5, -0.5, 0.5, 0.5), 3, 3);
}

bool Field::eventFilter(QObject* watched, QEvent* event) {
    // Scrolling the form must not change the value under the pointer.
    if (event->type() == QEvent::Wheel) {
        event->ignore();
        return true;
    }
    return QWidget::eventFilter(watched, event);
}

} // namespace eigenscope::form
