#pragma once

#include "widgets/plot/figure.hpp"

#include <memory>

namespace eigenscope::widgets {

/// The way of a map's points from an earlier map of the same examples.
class MapMotion {
public:
    /// Whether the second panel shows the first one's examples in other places, and is small enough to animate.
    static bool joins(const Panel& from, const Panel& to);

    MapMotion(const Panel& from, std::shared_ptr<const Panel> to);

    /// Where the points were, at the scale of the later map.
    const analysis::Map& origins() const { return origins_; }
    /// The later panel, with its points that share of the way there.
    std::shared_ptr<const Panel> at(double share) const;

private:
    std::shared_ptr<const Panel> to_;
    /// The points are followed by any answers.
    analysis::Map origins_;
};

} // namespace eigenscope::widgets
