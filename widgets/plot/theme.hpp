#pragma once

#include <QColor>
#include <QGuiApplication>
#include <QIcon>
#include <QString>
#include <QStyleHints>

namespace eigenscope::widgets {

/// "light", "dark", or anything else for the system's.
void apply_theme(const QString& name, Qt::ColorScheme system = QGuiApplication::styleHints()->colorScheme());

/// Readable as text on the current theme's background.
QColor error_colour();
QColor warning_colour();

/// resources/icons/<name>.svg, in the text colour of whichever theme is current when it is painted.
QIcon icon(const QString& name);

} // namespace eigenscope::widgets
