#include "widgets/plot/theme.hpp"

#include <QApplication>
#include <QFile>
#include <QIconEngine>
#include <QPainter>
#include <QPalette>
#include <QStyle>
#include <QStyleHints>
#include <QSvgRenderer>

/// The macro must stand outside any namespace. A static library's resources are dropped unless something names them.
static void link_widget_resources() {
    Q_INIT_RESOURCE(widgets);
}

namespace eigenscope::widgets {
namespace {

struct ThemeColours {
    QColor window, base, raised, border, text, muted, accent, chosen;
};

const ThemeColours light_theme{0xF3F4F6, 0xFFFFFF, 0xE9EBEF, 0xD9DCE1, 0x1F2328, 0x636B76, 0x0B66B8, 0xDFECFA};
const ThemeColours dark_theme{0x191C20, 0x23272D, 0x30353D, 0x3A4049, 0xE4E7EB, 0x9BA4B0, 0x5AAAF0, 0x26405C};

QByteArray resource(const QString& name) {
    link_widget_resources();
    QFile file(":/" + name);
    return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

bool theme_is_dark() {
    return QApplication::palette().color(QPalette::Window).lightness() < 128;
}

QPalette palette_of(const ThemeColours& colours) {
    QPalette palette(colours.base, colours.window);
    for (const auto role : {QPalette::Text, QPalette::WindowText, QPalette::ButtonText, QPalette::ToolTipText}) {
        palette.setColor(role, colours.text);
        palette.setColor(QPalette::Disabled, role,
                         colours.border.lightness() > 128 ? colours.border.darker(130) : colours.border.lighter(160));
    }
    palette.setColor(QPalette::Base, colours.base);
    palette.setColor(QPalette::AlternateBase, colours.window);
    palette.setColor(QPalette::ToolTipBase, colours.base);
    palette.setColor(QPalette::Mid, colours.border);
    palette.setColor(QPalette::PlaceholderText, colours.muted);
    palette.setColor(QPalette::Highlight, colours.accent);
    palette.setColor(QPalette::HighlightedText, colours.base);
    palette.setColor(QPalette::Accent, colours.accent);
    palette.setColor(QPalette::Link, colours.accent);
    return palette;
}

class ThemedIcon : public QIconEngine {
public:
    explicit ThemedIcon(QByteArray svg) : svg_(std::move(svg)) {}

    QIconEngine* clone() const override { return new ThemedIcon(svg_); }

    void paint(QPainter* painter, const QRect& rect, QIcon::Mode mode, QIcon::State) override {
        const auto group = mode == QIcon::Disabled ? QPalette::Disabled : QPalette::Active;
        const QByteArray colour = QApplication::palette().color(group, QPalette::Text).name().toLatin1();
        QSvgRenderer(QByteArray(svg_).replace("currentColor", colour)).render(painter, rect);
    }

    QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State state) override {
        QPixmap result(size);
        result.fill(Qt::transparent);
        QPainter painter(&result);
        paint(&painter, result.rect(), mode, state);
        return result;
    }

private:
    QByteArray svg_;
};

} // namespace

void apply_theme(const QString& name, Qt::ColorScheme system) {
    const bool dark = name == "dark" || (name != "light" && system == Qt::ColorScheme::Dark);
    const ThemeColours& colours = dark ? dark_theme : light_theme;
    // Widgets under a style sheet take a new palette only when the sheet is set again.
    qApp->setStyleSheet({});
    QApplication::setStyle("Fusion");
    QApplication::setPalette(palette_of(colours));
    QString sheet = resource("window.qss");
    const std::map<QString, QColor> names{
        {"@window", colours.window}, {"@base", colours.base},     {"@raised", colours.raised},
        {"@border", colours.border}, {"@text", colours.text},     {"@muted", colours.muted},
        {"@accent", colours.accent}, {"@chosen", colours.chosen}, {"@error", error_colour()}};
    for (const auto& [placeholder, colour] : names) {
        sheet.replace(placeholder, colour.name());
    }
    qApp->setStyleSheet(sheet);
}

QColor error_colour() {
    return theme_is_dark() ? 0xFF8A7A : 0xB3261E;
}

QColor warning_colour() {
    return theme_is_dark() ? 0xF0B64D : 0x935F00;
}

QIcon icon(const QString& name) {
    return QIcon(new ThemedIcon(resource("icons/" + name + ".svg")));
}

} // namespace eigenscope::widgets
