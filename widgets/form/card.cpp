#include "widgets/form/card.hpp"

#include "widgets/form/qt_text.hpp"

#include <QBoxLayout>
#include <QPainter>
#include <QPushButton>
#include <QToolButton>

namespace eigenscope::form {

Card::Card(Draft& draft, const QString& kind) : body_(new Disclosure(draft, "fold_" + kind, kind)) {
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(8, 4, 8, 6);
    column->addWidget(body_);
    body_->set_bold();

    auto* remove = new QToolButton;
    remove->setObjectName("remove_" + kind);
    remove->setText("Remove");
    remove->setAutoRaise(true);
    body_->add_to_header(remove);
    connect(remove, &QToolButton::clicked, this, [this, &draft, kind] {
        discard(this);
        Q_EMIT draft.removed(QString("the %1 %2").arg(kind, title_));
    });
}

void Card::set_title(const std::string& title) {
    title_ = title.empty() ? "(unnamed)" : qt(title);
    body_->set_title(title_);
    set_summary_entry(this, title_);
}

void Card::paintEvent(QPaintEvent* /*event*/) {
    paint_outline(this);
}

CardList::CardList(QString kind) : kind_(std::move(kind)), column_(new QVBoxLayout(this)), buttons_(new QHBoxLayout) {
    column_->setContentsMargins(2, 0, 2, 0);
    column_->addLayout(buttons_);
    buttons_->addStretch();
}

void CardList::add_card(Card* card, bool open) {
    card->setObjectName(QString("%1_%2").arg(kind_).arg(added_++));
    card->body().set_open(open);
    column_->insertWidget(column_->count() - 1, card);
}

QPushButton* CardList::add_button(const QString& name, const QString& text) {
    auto* button = new QPushButton(text);
    button->setObjectName(name);
    buttons_->insertWidget(buttons_->count() - 1, button);
    return button;
}

void discard(QWidget* widget) {
    auto* form = widget->parentWidget();
    widget->setParent(nullptr);
    widget->deleteLater();
    // Without a parent, the widget would outlive a form that closes before the event loop runs again.
    QObject::connect(form, &QObject::destroyed, widget, [widget] { delete widget; });
}

void paint_outline(QWidget* widget) {
    QPainter painter(widget);
    painter.setRenderHint(QPainter::Antialiasing);
    auto ink = widget->palette().text().color();
    ink.setAlphaF(0.2F);
    painter.setPen(ink);
    painter.drawRoundedRect(QRectF(widget->rect()).adjusted(0.5, 0.5, -0.5, -0.5), 5, 5);
}

} // namespace eigenscope::form
