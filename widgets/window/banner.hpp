#pragma once

#include <QFrame>

class QLabel;

namespace eigenscope::widgets {

/// An error that stays above the page until it is dismissed, and blocks nothing.
class Banner : public QFrame {
public:
    Banner();
    void show_error(const QString& message);

private:
    QLabel* text_;
};

} // namespace eigenscope::widgets
