#include "core/analysis/projection/projection.hpp"

#include "core/base/named.hpp"

#include <algorithm>
#include <complex>

namespace eigenscope::analysis {

#define PROJECTION(file) Projection declare_##file();
#include "core/analysis/projection/list.inc"
#undef PROJECTION

std::pair<Point, Point> bounds_of(const Map& map) {
    Point low = map.front();
    Point high = low;
    for (const auto [x, y] : map) {
        low = {std::min(low.x, x), std::min(low.y, y)};
        high = {std::max(high.x, x), std::max(high.y, y)};
    }
    return {low, high};
}

void centre(Map& map) {
    double sum_x = 0;
    double sum_y = 0;
    for (const auto [x, y] : map) {
        sum_x += x;
        sum_y += y;
    }
    const Point mean{static_cast<float>(sum_x / map.size()), static_cast<float>(sum_y / map.size())};
    for (Point& point : map) {
        point = {point.x - mean.x, point.y - mean.y};
    }
}

Map aligned(const Map& map, const Map& reference) {
    // With points as complex numbers, a rotation is a product and a mirror image a conjugate.
    using Complex = std::complex<double>;
    Map result = map;
    centre(result);
    Complex direct;
    Complex mirrored;
    for (std::size_t row = 0; row < map.size(); ++row) {
        const Complex point = Complex(result[row].x, result[row].y);
        const Complex target(reference.at(row).x, reference.at(row).y);
        direct += target * std::conj(point);
        mirrored += target * point;
    }
    const bool mirror = std::abs(mirrored) > std::abs(direct);
    const Complex turn = std::polar(1.0, std::arg(mirror ? mirrored : direct));
    for (Point& own : result) {
        const Complex turned = turn * Complex(own.x, mirror ? -own.y : own.y);
        own = {static_cast<float>(turned.real()), static_cast<float>(turned.imag())};
    }
    return result;
}

ProjectionSetting metric_setting(Distance by_default) {
    const std::vector<std::string> names{"cosine", "euclidean"};
    return {.name = "metric",
            .title = "Distance",
            .help =
                "The distance between vectors. With cosine their lengths do not count. PCA takes euclidean by default",
            .default_value = names.at(static_cast<std::size_t>(by_default)),
            .choices = names};
}

Distance metric_in(const spec::Values& settings) {
    const std::string& name = spec::choice_of(settings, "metric");
    const std::vector<std::string> names = metric_setting({}).choices;
    const auto found = std::ranges::find(names, name);
    if (found == names.end()) {
        throw InputError("{}", unknown_name_message("metric", name, names));
    }
    return static_cast<Distance>(found - names.begin());
}

spec::Values Projection::resolved(const spec::Values& given) const {
    spec::Values values;
    for (const ProjectionSetting& setting : settings) {
        values[setting.name] = given.contains(setting.name) ? given.at(setting.name) : setting.default_value;
    }
    return values;
}

const std::vector<Projection>& projections() {
    static const std::vector<Projection> all = {
#define PROJECTION(file) declare_##file(),
#include "core/analysis/projection/list.inc"
#undef PROJECTION
    };
    return all;
}

const Projection& find_projection(std::string_view name) {
    return find_named(projections(), "map", name);
}

std::vector<ProjectionSetting> projection_settings() {
    std::vector<ProjectionSetting> all;
    for (const Projection& projection : projections()) {
        for (const ProjectionSetting& setting : projection.settings) {
            if (std::ranges::count(all, setting.name, &ProjectionSetting::name) == 0) {
                all.push_back(setting);
            }
        }
    }
    return all;
}

} // namespace eigenscope::analysis
