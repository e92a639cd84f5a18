#include "core/analysis/projection/density.hpp"

#include "core/analysis/projection/grid.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace eigenscope::analysis {

namespace {

/// A map's points, counted on a grid with an empty margin.
struct Histogram {
    Point origin;
    float spacing;
    Grid counts;
    /// Each point's cell, as a position among the grid's values.
    std::vector<std::uint32_t> cells;

    Histogram(const Map& map, std::size_t size) : counts(size, size), cells(map.size()) {
        const auto [low, high] = bounds_of(map);
        const std::size_t margin = size / 10;
        spacing = std::max({high.x - low.x, high.y - low.y, 1e-20F}) / static_cast<float>(size - 2 * margin);
        origin = {low.x - margin * spacing, low.y - margin * spacing};
        for (std::size_t point = 0; point < map.size(); ++point) {
            const std::size_t x = margin + std::lround((map[point].x - low.x) / spacing);
            const std::size_t y = margin + std::lround((map[point].y - low.y) / spacing);
            ++counts.row(y)[x];
            cells[point] = y * size + x;
        }
    }

    Point place_of(std::size_t cell) const {
        const std::size_t y = cell / counts.width();
        return {origin.x + spacing * (cell % counts.width()), origin.y + spacing * y};
    }

    /// `bandwidth` is in cells.
    Grid density(double bandwidth) const {
        std::vector<float> taps(std::lround(3 * bandwidth) + 1);
        for (std::size_t tap = 0; tap < taps.size(); ++tap) {
            taps[tap] = std::exp(-0.5 * std::pow(tap / bandwidth, 2));
        }
        Grid smooth(counts.width(), counts.height());
        add_blurred(smooth, counts, taps, 1);
        return smooth;
    }
};

/// The peak that each point belongs to. Cells join their highest neighbour's peak, from the densest cell down.
std::vector<std::uint32_t> peaks_of(const Histogram& histogram, const Grid& density) {
    constexpr float shallow_saddle = 0.92F;
    const auto heights = density.values();
    const std::size_t size = density.width();
    std::vector<std::uint32_t> order = first_rows(heights.size());
    std::erase_if(order, [&](std::size_t cell) { return heights[cell] < 0.5F; });
    std::ranges::stable_sort(order, std::greater(), [&](std::size_t cell) { return heights[cell]; });
    constexpr std::uint32_t unseen = -1;
    std::vector<std::uint32_t> parents(heights.size(), unseen);
    const auto root_of = [&](std::uint32_t cell) {
        while (parents[cell] != cell) {
            cell = parents[cell] = parents[parents[cell]];
        }
        return cell;
    };
    for (const std::uint32_t cell : order) {
        std::vector<std::uint32_t> around;
        for (const std::size_t other : {cell - 1UL, cell + 1UL, cell - size, cell + size}) {
            if (other < parents.size() && parents[other] != unseen) {
                around.push_back(other);
            }
        }
        parents[cell] = around.empty()
                            ? cell
                            : root_of(std::ranges::max(around, {}, [&](std::size_t other) { return heights[other]; }));
        for (const std::uint32_t other : around) {
            const auto [lower, higher] = std::ranges::minmax(
                {root_of(cell), root_of(other)}, {}, [&](std::size_t peak) { return std::pair(heights[peak], peak); });
            if (heights[cell] >= shallow_saddle * heights[lower]) {
                parents[lower] = higher;
            }
        }
    }
    std::vector<std::uint32_t> peaks(histogram.cells.size());
    std::ranges::transform(histogram.cells, peaks.begin(), root_of);
    return peaks;
}

/// Marching squares. The grid's edge counts as outside, so that every line closes.
void add_contours(const Histogram& histogram, const Grid& density, float level, std::vector<Map>& lines) {
    const std::size_t size = density.width();
    const auto height = [&](std::size_t cell) {
        const bool is_edge = cell % size == 0 || cell % size == size - 1 || cell < size || cell >= size * (size - 1);
        return is_edge ? 0 : density.values()[cell];
    };
    // A crossing lies between a node inside the line and one outside it.
    using Crossing = std::pair<std::size_t, std::size_t>;
    std::map<Crossing, Crossing> next;
    for (std::size_t cell = 0; cell + size + 1 < size * size; ++cell) {
        const std::array corners{cell, cell + 1, cell + size + 1, cell + size};
        const auto is_inside = [&](std::size_t corner) { return height(corners[corner % 4]) >= level; };
        for (std::size_t corner = 0; corner < 4; ++corner) {
            if (is_inside(corner) && !is_inside(corner + 1)) {
                std::size_t last_outside = corner + 1;
                while (!is_inside(last_outside + 1)) {
                    ++last_outside;
                }
                next[{corners[corner], corners[(corner + 1) % 4]}] = {corners[(last_outside + 1) % 4],
                                                                      corners[last_outside % 4]};
            }
        }
    }
    while (!next.empty()) {
        Map& line = lines.emplace_back();
        for (auto step = next.extract(next.begin()); step; step = next.extract(step.mapped())) {
            const auto [inside, outside] = step.key();
            const float share = (height(inside) - level) / (height(inside) - height(outside));
            const Point from = histogram.place_of(inside);
            const Point to = histogram.place_of(outside);
            line.push_back({std::lerp(from.x, to.x, share), std::lerp(from.y, to.y, share)});
        }
    }
}

} // namespace

std::vector<Region> regions_of(const Map& map) {
    constexpr std::size_t fewest_points = 5;
    constexpr std::size_t most_per_level = 300;
    std::vector<Region> regions;
    if (map.size() < 2 * fewest_points) {
        return regions;
    }
    const int levels = map.size() >= 6000 ? 4 : map.size() >= 800 ? 3 : 2;
    const Histogram histogram(map, 32 << levels);
    for (int level = 0; level < levels; ++level) {
        const double bandwidth = std::ldexp(1.15, levels - level);
        std::map<std::uint32_t, std::vector<std::uint32_t>> members;
        for (std::uint32_t point = 0; const std::uint32_t peak : peaks_of(histogram, histogram.density(bandwidth))) {
            members[peak].push_back(point++);
        }
        const std::size_t first = regions.size();
        for (auto& [peak, points] : members) {
            if (points.size() >= fewest_points) {
                regions.push_back(
                    {histogram.place_of(peak), static_cast<float>(bandwidth * histogram.spacing), std::move(points)});
            }
        }
        std::ranges::stable_sort(std::span(regions).subspan(first), std::greater(),
                                 [](const Region& own) { return own.points.size(); });
        regions.resize(std::min(regions.size(), first + most_per_level));
    }
    return regions;
}

std::vector<Map> density_contours(const Map& map) {
    std::vector<Map> lines;
    if (map.empty()) {
        return lines;
    }
    const Histogram histogram(map, 100);
    const Grid density = histogram.density(map.size() < 20000 ? 2.6 : 1.6);
    std::vector<float> at_points(map.size());
    std::ranges::transform(histogram.cells, at_points.begin(),
                           [&](std::size_t cell) { return density.values()[cell]; });
    for (const std::size_t quarters : {1, 2, 3}) {
        const auto quantile = at_points.begin() + static_cast<std::ptrdiff_t>(at_points.size() * quarters / 4);
        std::ranges::nth_element(at_points, quantile);
        add_contours(histogram, density, *quantile, lines);
    }
    return lines;
}

} // namespace eigenscope::analysis
