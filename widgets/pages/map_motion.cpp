#include "widgets/pages/map_motion.hpp"

#include <cmath>

namespace eigenscope::widgets {

namespace {

double map_radius(const analysis::Map& map) {
    double squares = 0;
    for (const auto [x, y] : map) {
        squares += x * x + y * y;
    }
    return std::sqrt(squares);
}

} // namespace

bool MapMotion::joins(const Panel& from, const Panel& to) {
    constexpr std::size_t most_points = 30'000;
    const Scatter& before = from.scatter;
    const Scatter& after = to.scatter;
    return !after.points.empty() && after.points.size() <= most_points && !after.is_settling &&
           before.split == after.split && before.examples == after.examples &&
           before.answers.size() == after.answers.size() && before.points != after.points;
}

MapMotion::MapMotion(const Panel& from, std::shared_ptr<const Panel> to)
    : to_(std::move(to)), origins_(from.scatter.points) {
    const double radius = map_radius(origins_);
    const auto scale = static_cast<float>(radius > 0 ? map_radius(to_->scatter.points) / radius : 1);
    origins_.insert(origins_.end(), from.scatter.answers.begin(), from.scatter.answers.end());
    for (analysis::Point& point : origins_) {
        point = {point.x * scale, point.y * scale};
    }
}

std::shared_ptr<const Panel> MapMotion::at(double share) const {
    const auto panel = std::make_shared<Panel>(*to_);
    panel->scatter.regions.clear();
    panel->scatter.contours.clear();
    auto origin = origins_.begin();
    for (analysis::Map* map : {&panel->scatter.points, &panel->scatter.answers}) {
        for (analysis::Point& point : *map) {
            point = {std::lerp(origin->x, point.x, static_cast<float>(share)),
                     std::lerp(origin->y, point.y, static_cast<float>(share))};
            ++origin;
        }
    }
    return panel;
}

} // namespace eigenscope::widgets
