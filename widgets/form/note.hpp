#pragma once

#include <QLabel>
#include <string_view>

namespace eigenscope::form {

enum class Emphasis { plain, muted, error };

/// A text colour that is readable on the palette's background, whether light or dark.
QColor colour_of(Emphasis emphasis, const QPalette& palette);

/// Plain text that wraps, can be copied, and takes no room while it is empty.
class Note : public QLabel {
public:
    explicit Note(QWidget* parent, std::string_view text = {}, Emphasis emphasis = Emphasis::muted);

    void say(std::string_view text, Emphasis emphasis = Emphasis::muted);

protected:
    void changeEvent(QEvent* event) override;

private:
    void apply_emphasis();

    Emphasis emphasis_ = Emphasis::muted;
};

/// A bold label, `scale` times the size of ordinary text.
QLabel* heading_label(const QString& text, double scale = 1.15);

} // namespace eigenscope::form
