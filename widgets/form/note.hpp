#pragma once

#include <QLabel>
#include <string_view>

namespace eigenscope::form {

enum class Tone { plain, muted, error };

/// Readable on the palette's background, light or dark.
QColor colour_of(Tone tone, const QPalette& palette);

/// Plain text that wraps, can be copied, and takes no room while it is empty.
class Note : public QLabel {
public:
    explicit Note(QWidget* parent, std::string_view text = {}, Tone tone = Tone::muted);

    void say(std::string_view text, Tone tone = Tone::muted);

protected:
    void changeEvent(QEvent* event) override;

private:
    void apply_tone();

    Tone tone_ = Tone::muted;
};

/// A bold label, `scale` times the size of ordinary text.
QLabel* heading_label(const QString& text, double scale = 1.15);

} // namespace eigenscope::form
