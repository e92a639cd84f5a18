#include "widgets/plot/legend.hpp"

#include <QFontMetricsF>
#include <QPainter>
#include <algorithm>

namespace eigenscope::widgets {
namespace {

constexpr std::size_t most_legend_entries = 30;
constexpr double legend_line = 1.45;

std::vector<Legend::Entry> distinct_entries(const Figure& figure) {
    std::vector<Legend::Entry> entries;
    const auto add = [&](const Key& key, PanelKind kind) {
        if (!key.label.empty() && std::ranges::count(entries, key, &Legend::Entry::key) == 0) {
            entries.push_back({key, kind});
        }
    };
    for (const auto& panel : figure.panels) {
        for (const Series& series : panel->series) {
            // In a trade-off panel a method is a point, and its paths share its key.
            const bool is_point = panel->kind == PanelKind::trade_off && series.trade_off.is_method();
            add(series.key, is_point ? PanelKind::scatter : panel->kind);
        }
        for (const Key& key : panel->scatter.keys) {
            add(key, panel->kind);
        }
    }
    for (const auto& panel : figure.panels) {
        for (const Stop& stop : panel->stops) {
            add({stop.sign() + ' ' + stop.meaning()}, PanelKind::heat);
        }
    }
    if (const std::size_t count = entries.size(); count > most_legend_entries) {
        entries.resize(most_legend_entries);
        entries.back() = {{"and " + std::to_string(count - entries.size() + 1) + " more"}, PanelKind::heat};
    }
    return entries;
}

} // namespace

Legend::Legend(const Figure& figure, double width, Look look)
    : look_(std::move(look)), entries_(distinct_entries(figure)) {
    lay_out(width, width);
    if (look_.paper) {
        // The lines are balanced by finding the narrowest width that needs no extra line.
        const double least_height = height_;
        double longest = width;
        while (height_ == least_height && least_height > legend_line * look_.em() && longest > width / 2) {
            longest -= look_.em();
            lay_out(width, longest);
        }
        lay_out(width, height_ == least_height ? longest : longest + look_.em());
    }
}

void Legend::lay_out(double width, double longest_line) {
    height_ = 0;
    const QFontMetricsF metrics(look_.font);
    const double gap = (look_.paper ? 0.6 : 1.1) * look_.em();
    for (auto first = entries_.begin(); first != entries_.end(); height_ += legend_line * look_.em()) {
        double used = 0;
        auto last = first;
        for (; last != entries_.end(); ++last) {
            const double own = sample_width(last->kind) + metrics.horizontalAdvance(qt(last->key.label));
            if (last != first && used + own > longest_line) {
                break;
            }
            last->corner = {used, height_};
            used += own + gap;
        }
        for (; first != last; ++first) {
            first->corner.rx() += look_.paper ? std::max(0.0, (width - used + gap) / 2) : 0;
        }
    }
}

double Legend::sample_width(PanelKind kind) const {
    return (kind == PanelKind::curves || kind == PanelKind::trade_off ? 2.0 : 1.3) * look_.em();
}

void Legend::paint(QPainter& painter, QPointF corner) const {
    const double em = look_.em();
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setFont(look_.font);
    for (const auto& [key, kind, place] : entries_) {
        const QRectF sample(corner + place, QSizeF(sample_width(kind) - 0.35 * em, legend_line * em));
        const QPointF middle = sample.center();
        if (kind == PanelKind::curves || kind == PanelKind::trade_off) {
            painter.setPen(look_.pen(key));
            painter.drawLine(QPointF(sample.left() + 0.1 * em, middle.y()), QPointF(sample.right(), middle.y()));
        }
        if (kind == PanelKind::bars) {
            painter.fillRect(QRectF(middle - QPointF(0.45, 0.45) * em, QSizeF(0.9, 0.9) * em), look_.colour(key));
            painter.fillPath(marker_shape(key, look_.paper ? 0.2 * em : 0).translated(middle), look_.background);
        } else if (kind != PanelKind::heat && kind != PanelKind::trade_off) {
            const double radius = (kind == PanelKind::curves ? 0.25 : 0.32) * em;
            painter.fillPath(marker_shape(key, radius).translated(middle), look_.colour(key));
        }
        painter.setPen(look_.ink);
        painter.drawText(sample.translated(sample_width(kind), 0),
                         Qt::AlignVCenter | Qt::TextDontClip | Qt::TextSingleLine, qt(key.label));
    }
    painter.restore();
}

} // namespace eigenscope::widgets
