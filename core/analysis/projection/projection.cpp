#include "core/analysis/projection/projection.hpp"

#include "core/base/named.hpp"

#include <algorithm>
#include <complex>

namespace eigenscope::analysis {

#define PROJECTION(file) Projection declare_##file();
#include "core/analysis/projection/list.inc"
#undef PROJECTION

Map aligned(const Map& map, const Map& reference) {
    // With points as complex numbers, a rotation is a product and a mirror image a conjugate.
    using Complex = std::complex<double>;
    Complex centre;
    for (const Point& point : map) {
        centre += Complex(point.x, point.y) / static_cast<double>(map.size());
    }
    Complex direct;
    Complex mirrored;
    for (std::size_t row = 0; row < map.size(); ++row) {
        const Complex point = Complex(map[row].x, map[row].y) - centre;
        const Complex target(reference.at(row).x, reference.at(row).y);
        direct += target * std::conj(point);
        mirrored += target * point;
    }
    const bool mirror = std::abs(mirrored) > std::abs(direct);
    const Complex turn = std::polar(1.0, std::arg(mirror ? mirrored : direct));
    Map result;
    for (const Point& original : map) {
        const Complex point = Complex(original.x, original.y) - centre;
        const Complex turned = turn * (mirror ? std::conj(point) : point);
        result.push_back({static_cast<float>(turned.real()), static_cast<float>(turned.imag())});
    }
    return result;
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
