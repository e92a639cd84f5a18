#include "core/results/display/figure_text.hpp"

#include "core/base/strings.hpp"
#include "core/results/wording/escaping.hpp"

#include <algorithm>

namespace eigenscope::results {
namespace {

template <typename AnyPanel, typename Visit>
void visit_texts(AnyPanel& panel, const Visit& visit) {
    visit(panel.title);
    visit(panel.note);
    visit(panel.message);
    for (auto* axis : {&panel.x, &panel.y}) {
        visit(axis->label);
        std::ranges::for_each(axis->categories, visit);
    }
    std::ranges::for_each(panel.series, [&](auto& series) { visit(series.key.label); });
    std::ranges::for_each(panel.stops, [&](auto& stop) { visit(stop.key.label); });
    std::ranges::for_each(panel.scatter.keys, visit, &Key::label);
    std::ranges::for_each(panel.scatter.regions, visit, &RegionLabel::text);
    if (panel.scale) {
        visit(panel.scale->label);
    }
}

} // namespace

Figure printable_figure(const Figure& figure) {
    Figure clean{.columns = figure.columns};
    for (const auto& panel : figure.panels) {
        const auto copy = std::make_shared<Panel>(*panel);
        visit_texts(*copy, [](std::string& text) { text = printable(text); });
        clean.panels.push_back(copy);
    }
    return clean;
}

std::string printed_text(const Figure& figure) {
    std::string all;
    for (const auto& panel : figure.panels) {
        visit_texts(*panel, [&](const std::string& text) { all += text; });
    }
    return all;
}

std::string figure_description(const Figure& figure) {
    std::vector<std::string> parts;
    for (const auto& panel : figure.panels) {
        const std::string& name = panel->title.empty() ? panel->y.label : panel->title;
        parts.push_back(panel->note.empty() ? name : fmt::format("{} ({})", name, panel->note));
    }
    return join(parts, "; ");
}

} // namespace eigenscope::results
