#include "widgets/form/disclosure.hpp"

#include "widgets/form/note.hpp"

#include <QBoxLayout>
#include <QPainter>
#include <QScrollArea>
#include <QTimer>
#include <QToolButton>

namespace eigenscope::form {

namespace {

constexpr const char* summary_property = "summary_entry";

} // namespace

/// One muted line that is cut short rather than wrapped.
class SummaryLine : public QLabel {
public:
    SummaryLine() {
        setTextFormat(Qt::PlainText);
        setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter painter(this);
        painter.setPen(colour_of(Emphasis::muted, palette()));
        painter.drawText(rect(), Qt::AlignVCenter, fontMetrics().elidedText(text(), Qt::ElideRight, width()));
    }
};

Disclosure::Disclosure(Draft& draft, const QString& name, const QString& title)
    : toggle_(new QToolButton), summary_(new SummaryLine), header_(new QHBoxLayout), body_(new QWidget(this)),
      column_(new QVBoxLayout(body_)) {
    toggle_->setObjectName(name);
    toggle_->setAutoRaise(true);
    toggle_->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    toggle_->setIconSize({10, 10});
    summary_->setObjectName(name + "_summary");
    set_title(title);
    header_->addWidget(toggle_);
    header_->addWidget(summary_, 1);
    column_->setContentsMargins(0, 0, 0, 0);
    column_->setSpacing(4);

    auto* whole = new QVBoxLayout(this);
    whole->setContentsMargins(0, 0, 0, 0);
    whole->setSpacing(4);
    whole->addLayout(header_);
    whole->addWidget(body_);
    set_open(false);

    connect(toggle_, &QToolButton::clicked, this, [this] { set_open(body_->isHidden()); });
    connect(&draft, &Draft::edited, this, &Disclosure::summarise);
    // The summary is deferred until the owner has added the section's content.
    QTimer::singleShot(0, this, &Disclosure::summarise);
}

void Disclosure::add(QWidget* widget) {
    column_->addWidget(widget);
}

void Disclosure::add_to_header(QWidget* widget) {
    header_->insertWidget(2, widget);
}

void Disclosure::set_title(const QString& title) {
    toggle_->setText(toggle_->fontMetrics().elidedText(title, Qt::ElideMiddle, 360).replace('&', "&&"));
}

void Disclosure::set_bold() {
    auto font = toggle_->font();
    font.setBold(true);
    toggle_->setFont(font);
}

void Disclosure::set_open(bool open) {
    toggle_->setArrowType(open ? Qt::DownArrow : Qt::RightArrow);
    body_->setVisible(open);
    summarise();
}

void Disclosure::summarise() {
    QStringList entries;
    if (body_->isHidden()) {
        for (const auto* widget : body_->findChildren<QWidget*>()) {
            if (const auto entry = widget->property(summary_property).toString(); !entry.isEmpty()) {
                entries.push_back(entry);
            }
        }
    }
    summary_->setText(entries.join("  ·  "));
    summary_->setToolTip(entries.join('\n'));
}

void set_summary_entry(QWidget* widget, const QString& entry) {
    widget->setProperty(summary_property, entry);
}

void reveal(QWidget* widget) {
    for (auto* outer = widget->parentWidget(); outer != nullptr; outer = outer->parentWidget()) {
        if (auto* part = qobject_cast<Disclosure*>(outer)) {
            part->set_open(true);
        } else if (auto* area = qobject_cast<QScrollArea*>(outer)) {
            // Nested layouts take several turns of the event loop to settle.
            constexpr int settling_ms = 30;
            QTimer::singleShot(settling_ms, widget, [area, widget] { area->ensureWidgetVisible(widget, 0, 160); });
        }
    }
    widget->setFocus();
}

} // namespace eigenscope::form
