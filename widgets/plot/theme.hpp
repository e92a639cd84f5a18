#pragma once

#include <QColor>
#include <QGuiApplication>
#include <QIcon>
#include <QString>
#include <QStyleHints>

namespace eigenscope::widgets {

/// `name` is "light" or "dark". Any other name follows the system's theme.
void apply_theme(const QString& name, Qt::ColorScheme system = QGuiApplication::styleHints()->colorScheme());

/// Text colours that are readable on the current theme's background.
QColor error_colour();
QColor warning_colour();

/// resources/icons/<name>.svg, in the text colour of whichever theme is current when it is painted.
QIcon icon(const QString& name);

} // namespace eigenscope::widgets
