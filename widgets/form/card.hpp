#pragma once

#include "widgets/form/disclosure.hpp"

#include <QFrame>

class QPushButton;

namespace eigenscope::form {

/// A framed, foldable entry of a list, with a button that removes it.
class Card : public QFrame {
public:
    /// `kind` is a word such as "task", which is used in messages such as "Removed the task rte".
    Card(Draft& draft, const QString& kind);

    Disclosure& body() const { return *body_; }
    void set_title(const std::string& title);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    Disclosure* body_;
    QString title_;
};

/// Cards one below the other, above a row of buttons that add more.
class CardList : public QWidget {
public:
    /// Cards get the object names `kind`_0, `kind`_1 and so on, as they are added.
    explicit CardList(QString kind);

    void add_card(Card* card, bool open);
    QPushButton* add_button(const QString& name, const QString& text);

protected:
    template <typename Kind>
    std::vector<Kind*> cards() const {
        std::vector<Kind*> found;
        for (auto* child : children()) {
            if (auto* card = dynamic_cast<Kind*>(child)) {
                found.push_back(card);
            }
        }
        return found;
    }

private:
    QString kind_;
    int added_ = 0;
    QVBoxLayout* column_;
    QHBoxLayout* buttons_;
};

/// Takes a widget out of the form now, and deletes it once its own signal has returned.
void discard(QWidget* widget);

/// Paints a card's rounded outline around the widget.
void paint_outline(QWidget* widget);

} // namespace eigenscope::form
