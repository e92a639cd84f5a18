#pragma once

#include "core/analysis/space.hpp"
#include "core/analysis/undefined.hpp"
#include "core/base/matrix.hpp"
#include "core/base/progress.hpp"
#include "core/spec/parameter.hpp"

#include <array>
#include <span>
#include <vector>

namespace eigenscope::analysis {

struct Point {
    float x = 0;
    float y = 0;

    bool operator==(const Point&) const = default;
};

/// One point for each row of some embeddings.
using Map = std::vector<Point>;

/// The lowest and the highest corner of the box around a map that has points.
std::pair<Point, Point> bounds_of(const Map& map);
/// Moves the mean of the points to the origin.
void centre(Map& map);
/// `map` centred, then rotated or mirrored to lie closest to `reference`, which has as many points. Distances are kept.
Map aligned(const Map& map, const Map& reference);

/// A number or a choice that a projection takes. It is an option of `project`, and can be a key of saved figures and a
/// field of the Maps page. Projections that declare the same name share those, but each has its own default.
struct ProjectionSetting {
    std::string name;
    std::string title;
    std::string help;
    /// An integer, which must not be negative, a double, or one of `choices`.
    spec::Value default_value;
    /// Whether figures and the window can change it. The window's field has this range and these decimals.
    bool in_figures = true;
    double least = 0;
    double most = 0;
    int decimals = 0;
    std::vector<std::string> choices;
};

/// Every projection has this setting.
ProjectionSetting metric_setting(Distance by_default);
/// Throws InputError for an unknown metric.
Distance metric_in(const spec::Values& settings);

struct ProjectionInput {
    const Matrix& embeddings;
    /// A value for each of the projection's settings; see `Projection::resolved`.
    spec::Values settings;
    /// A map of the same rows that the new one should resemble, such as an earlier step's. It may be empty.
    Map earlier;
    Progress progress;
    /// If this is set, an iterative projection calls it at the start and after each iteration instead of reporting its
    /// progress. `current` gives the map so far.
    std::function<void(int iteration, const std::function<Map()>& current)> watch;
    /// The result of `neighbours_kept` for the vectors behind `earlier` and these. The more are kept, the less of that
    /// map changes, and at 1 it stays as it is.
    double neighbours_kept = 0;
};

struct Projected {
    Map points;
    /// The share of the variance along x and y, for the axes' labels. It is NaN if it is not known.
    std::array<double, 2> explained{undefined, undefined};
    /// What a reader must know of the settings that were used, such as "perplexity 30", and a short form of that for a
    /// map's note.
    std::string note;
    std::string short_note;
};

/// A way of mapping embeddings to two dimensions. Each file in list.inc defines `Projection declare_FILE()`.
struct Projection {
    /// The name for `project --method` and in saved figures.
    std::string name;
    std::string title;
    /// What its maps show, and what they hide.
    std::string meaning;
    std::vector<ProjectionSetting> settings;
    /// The same input must give the same map, since maps are cached. Throws InputError for impossible settings.
    Projected (*project)(const ProjectionInput&);
    /// Places a further vector on a finished map; see placement.hpp.
    Point (*place)(const Matrix& embeddings, const Map& map, std::span<const float> vector, Distance metric);
    /// What the axes are called, such as "PC". If it is empty, the coordinates mean nothing, and the axes get no ticks.
    std::string axis_name;

    /// Each of this projection's settings, with its value in `given` or else its default.
    spec::Values resolved(const spec::Values& given) const;
};

/// All projections, in the order in which menus list them.
const std::vector<Projection>& projections();

inline const Projection& default_projection() {
    return projections().front();
}

/// Throws InputError, which suggests the closest name, if there is no such projection.
const Projection& find_projection(std::string_view name);

/// The settings of all projections, with each name once.
std::vector<ProjectionSetting> projection_settings();

} // namespace eigenscope::analysis
