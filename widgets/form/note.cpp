#include "widgets/form/note.hpp"

#include "widgets/form/qt_text.hpp"

#include <QEvent>

namespace eigenscope::form {

QColor colour_of(Emphasis emphasis, const QPalette& palette) {
    if (emphasis == Emphasis::error) {
        return palette.window().color().lightness() < 128 ? QColor(0xff, 0x8a, 0x80) : QColor(0xb3, 0x26, 0x1e);
    }
    auto colour = palette.text().color();
    colour.setAlphaF(emphasis == Emphasis::muted ? 0.68F : 1.0F);
    return colour;
}

Note::Note(QWidget* parent, std::string_view text, Emphasis emphasis) : QLabel(parent) {
    setTextFormat(Qt::PlainText);
    setWordWrap(true);
    setAlignment(Qt::AlignLeft | Qt::AlignTop);
    setTextInteractionFlags(Qt::TextSelectableByMouse);
    setFocusPolicy(Qt::NoFocus);
    // A long path in a message must not widen the form.
    setMinimumWidth(1);
    say(text, emphasis);
}

void Note::say(std::string_view text, Emphasis emphasis) {
    emphasis_ = emphasis;
    setText(qt(text));
    setVisible(!text.empty());
    apply_emphasis();
}

void Note::changeEvent(QEvent* event) {
    if (event->type() == QEvent::PaletteChange) {
        apply_emphasis();
    }
    QLabel::changeEvent(event);
}

void Note::apply_emphasis() {
    if (const auto colour = colour_of(emphasis_, palette()); colour != palette().windowText().color()) {
        // Only this role is set, so the others go on following the application.
        QPalette own;
        own.setColor(QPalette::WindowText, colour);
        setPalette(own);
    }
}

QLabel* heading_label(const QString& text, double scale) {
    auto* label = new QLabel(text);
    label->setTextFormat(Qt::PlainText);
    auto font = label->font();
    font.setBold(true);
    font.setPointSizeF(QFontInfo(font).pointSizeF() * scale);
    label->setFont(font);
    return label;
}

} // namespace eigenscope::form
