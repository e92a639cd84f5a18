#include "core/results/display/page_setup.hpp"

#include <algorithm>

namespace eigenscope::results {

double PageSetup::height_for(const Figure& figure) const {
    if (height_cm > 0 || figure.panels.empty()) {
        return std::max(height_cm, 1.0);
    }
    const int count = figure.panels.size();
    const int columns = std::clamp(figure.columns, 1, count);
    const int rows = (count + columns - 1) / columns;
    const double em = font_points / 72 * 2.54;
    const PanelKind kind = figure.panels.front()->kind;
    const double shape = kind == PanelKind::scatter ? 0.95 : kind == PanelKind::trade_off ? 0.8 : 0.62;
    // A heat map needs a line for each layer.
    const double least = std::clamp(1.1 * figure.panels.front()->y.categories.size() + 4, 10.0, 19.0);
    return rows * std::clamp(width_cm / columns * shape + em, least * em, 22 * em) + 2 * em;
}

const std::vector<Preset>& presets() {
    static const std::vector<Preset> all{
        {"ACL column", {}},
        {"ACL page width", {.width_cm = 16}},
        {"Slide", {.width_cm = 30, .height_cm = 15.5, .font_points = 14, .serif = false, .dpi = 160}}};
    return all;
}

} // namespace eigenscope::results
