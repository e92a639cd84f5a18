#include "core/analysis/projection/picking.hpp"

namespace eigenscope::analysis {

std::optional<std::size_t> nearest_point(const Map& map, Point place, float reach) {
    float least = reach * reach;
    std::optional<std::size_t> nearest;
    for (std::size_t point = 0; point < map.size(); ++point) {
        const float across = map[point].x - place.x;
        const float up = map[point].y - place.y;
        if (const float squared = across * across + up * up; squared < least) {
            least = squared;
            nearest = point;
        }
    }
    return nearest;
}

std::optional<std::vector<std::size_t>> points_within(const Map& map, Point low, Point high, std::size_t most) {
    std::vector<std::size_t> inside;
    for (std::size_t point = 0; point < map.size() && inside.size() <= most; ++point) {
        if (const auto [x, y] = map[point]; x >= low.x && x <= high.x && y >= low.y && y <= high.y) {
            inside.push_back(point);
        }
    }
    return inside.size() > most ? std::nullopt : std::optional(std::move(inside));
}

} // namespace eigenscope::analysis
