#include "widgets/plot/heat_painter.hpp"

#include <fmt/format.h>

#include <QFontMetricsF>
#include <QPainter>
#include <algorithm>
#include <cmath>

namespace eigenscope::widgets {
namespace {

/// Cells beyond this share of the scale's negative end are hatched.
constexpr double least_hatched_share = 0.05;

struct CellLettering {
    QFont font;
    int decimals;
};

/// Returns an empty string for a value that is not finite.
QString cell_text(double value, int decimals) {
    if (!std::isfinite(value)) {
        return {};
    }
    const double size = std::abs(value);
    const std::string digits =
        size >= 1e4 ? fmt::format("{:.0f}k", size / 1e3) : fmt::format("{:.{}f}", size, size < 100 ? decimals : 0);
    const bool is_zero = digits.find_first_not_of("0.") == std::string::npos;
    return qt(is_zero ? "0" : (value < 0 ? "−" : "") + digits);
}

QRectF cell_box(const Panel& panel, const Frame& frame, std::size_t cell) {
    const std::size_t row = cell / panel.x.categories.size();
    const std::size_t column = cell % panel.x.categories.size();
    return {frame.to_canvas(column - 0.5, row + 0.5), frame.to_canvas(column + 0.5, row - 0.5)};
}

/// Tries three significant digits of the largest value, then two, then two in smaller type. Returns nothing if none
/// fits.
std::optional<CellLettering> lettering_of(const Panel& panel, const Frame& frame, const Look& look) {
    const double largest = std::max(std::abs(panel.scale->low), std::abs(panel.scale->high));
    if (largest < 1e-3) {
        return {};
    }
    const QSizeF room = cell_box(panel, frame, 0).size();
    for (const auto& [figures, ems] : {std::pair(3, 0.85), {2, 0.85}, {2, 0.7}}) {
        const int decimals = figures - 1 - static_cast<int>(std::floor(std::log10(largest)));
        CellLettering lettering{look.font, std::max(decimals, 0)};
        lettering.font.setPixelSize(std::lround(ems * look.em()));
        const QFontMetricsF metrics(lettering.font);
        const auto fits = [&](double value) {
            return metrics.horizontalAdvance(cell_text(value, lettering.decimals)) < room.width() - 0.2 * look.em();
        };
        if (room.height() >= ems * look.em() && std::ranges::all_of(panel.values, fits)) {
            return lettering;
        }
    }
    return {};
}

QColor ink_on(const QColor& colour) {
    return qGray(colour.rgb()) < 125 ? Qt::white : Qt::black;
}

/// Draws lines that continue from one box into its neighbours. A pattern brush would become a bitmap in a PDF.
void hatch(QPainter& painter, const QRectF& box, const QColor& ink, const Look& look) {
    const double pitch = 0.5 * look.em();
    painter.setPen(QPen(ink, 0.05 * look.em(), Qt::SolidLine, Qt::FlatCap));
    // Along each line, x + y is a multiple of the pitch.
    for (int line = std::ceil((box.left() + box.top()) / pitch); line * pitch < box.right() + box.bottom(); ++line) {
        const double sum = line * pitch;
        const double from = std::max(box.left(), sum - box.bottom());
        const double to = std::min(box.right(), sum - box.top());
        painter.drawLine(QPointF(from, sum - from), QPointF(to, sum - to));
    }
}

} // namespace

bool is_hatched(const Panel& panel, const Frame& frame, const Look& look) {
    return look.paper && panel.kind == PanelKind::heat && panel.scale && panel.scale->diverging &&
           !lettering_of(panel, frame, look);
}

void hatch_colour_bar(QPainter& painter, const QRectF& bar, const ColourScale& scale, const Look& look) {
    constexpr int parts = 8;
    const double height = bar.height() * (least_hatched_share - 1) * scale.low / (scale.high - scale.low) / parts;
    for (int part = 0; part < parts && scale.low < 0; ++part) {
        const double value = std::lerp(scale.low, least_hatched_share * scale.low, (part + 0.5) / parts);
        hatch(painter, {bar.left(), bar.bottom() - (part + 1) * height, bar.width(), height},
              ink_on(scale_colour(scale, value, look)), look);
    }
}

void paint_heat_map(QPainter& painter, const Panel& panel, const Frame& frame, const Look& look) {
    // Smoothed edges would show seams between cells.
    painter.setRenderHint(QPainter::Antialiasing, false);
    for (std::size_t cell = 0; cell < panel.values.size(); ++cell) {
        if (std::isfinite(panel.values[cell])) {
            painter.fillRect(cell_box(panel, frame, cell), scale_colour(*panel.scale, panel.values[cell], look));
        }
    }
    painter.setRenderHint(QPainter::Antialiasing);
    const auto lettering = lettering_of(panel, frame, look);
    const bool hatched = is_hatched(panel, frame, look);
    painter.setFont(lettering ? lettering->font : look.font);
    for (std::size_t cell = 0; cell < panel.values.size(); ++cell) {
        const double value = panel.values[cell];
        const QColor ink = ink_on(scale_colour(*panel.scale, value, look));
        if (lettering) {
            painter.setPen(ink);
            painter.drawText(cell_box(panel, frame, cell), Qt::AlignCenter | Qt::TextDontClip,
                             cell_text(value, lettering->decimals));
        } else if (hatched && value < least_hatched_share * panel.scale->low) {
            hatch(painter, cell_box(panel, frame, cell), ink, look);
        }
    }
}

} // namespace eigenscope::widgets
