#include "core/results/display/front.hpp"

#include <algorithm>

namespace eigenscope::results {

void renew_front(Panel& panel) {
    using Kind = TradeOffRole::Kind;
    if (panel.kind != PanelKind::trade_off) {
        return;
    }
    std::erase_if(panel.series, [](const Series& series) { return series.trade_off.kind == Kind::front; });
    const double sign = panel.y.lower_is_better ? -1 : 1;
    std::vector<std::pair<double, double>> places;
    for (const Series& series : panel.series) {
        if (series.trade_off.is_method() && series.trade_off.kind != Kind::failed) {
            places.emplace_back(series.x.front(), sign * series.y.front());
        }
    }
    std::ranges::sort(places, std::greater());
    Series front{.key = {.label = "Best trade-offs", .colour = Key::neutral, .variant = 1},
                 .trade_off = {.kind = Kind::front}};
    for (const auto& [kept, score] : places) {
        if (front.y.empty() || score > sign * front.y.front()) {
            front.x.insert(front.x.begin(), kept);
            front.y.insert(front.y.begin(), sign * score);
            front.trade_off.points.emplace_back();
        }
    }
    if (places.size() > 1) {
        panel.series.push_back(std::move(front));
    }
}

} // namespace eigenscope::results
