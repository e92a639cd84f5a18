#include "core/analysis/projection/layout.hpp"

#include "core/analysis/packed_rows.hpp"
#include "core/analysis/parallel.hpp"
#include "core/analysis/projection/pca.hpp"
#include "core/base/error.hpp"
#include "core/base/random.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <numeric>

namespace eigenscope::analysis {

namespace {

/// The rows along the first two principal axes of a sample, which serve as well as the exact ones for a start.
Map principal_start(const Space& space, const Progress& progress) {
    constexpr std::size_t sample_size = 400;
    const Matrix sample = space.read(sampled_rows(space.rows(), sample_size));
    Map scores = principal_map(sample, progress).points;
    if (sample.rows == space.rows()) {
        return scores;
    }
    // With coordinates y = Za, the axis is a = Zᵀy / yᵀy.
    Matrix axes(2, space.columns());
    for (std::size_t index = 0; const auto axis : {&Point::x, &Point::y}) {
        double squares = 0;
        std::ranges::for_each(scores, [&](const Point& point) { squares += std::pow(point.*axis, 2); });
        for (std::size_t row = 0; row < sample.rows && squares > 0; ++row) {
            const double weight = scores[row].*axis / squares;
            std::ranges::transform(sample.row(row), axes.row(index), axes.row(index).begin(),
                                   [&](float value, float sum) { return sum + weight * value; });
        }
        ++index;
    }
    const PackedRows<float> packed(row_pointers(axes), axes.columns);
    const std::vector<std::uint32_t> rows = first_rows(space.rows());
    Map map(space.rows());
    parallel_ranges(rows.size(), PackedRows<float>::block, [&](std::size_t first, std::size_t last) {
        std::vector<float> products;
        packed.multiply(row_pointers(space.read(std::span(rows).subspan(first, last - first))), products);
        for (std::size_t row = first; row < last; ++row) {
            map[row] = {products[(row - first) * packed.stride()], products[(row - first) * packed.stride() + 1]};
        }
    });
    return map;
}

/// Turns a centred map so that it is wider than high, as panes and pages are.
Map lying_flat(Map map) {
    std::complex<double> squares;
    for (const auto [x, y] : map) {
        squares += std::complex<double>(x * x - y * y, 2 * x * y);
    }
    const auto turn = static_cast<std::complex<float>>(std::polar(1.0, -std::arg(squares) / 2));
    for (auto& [x, y] : map) {
        std::tie(x, y) = std::pair(x * turn.real() - y * turn.imag(), x * turn.imag() + y * turn.real());
    }
    return map;
}

} // namespace

Layout::Layout(NeighbourGraph neighbours, const Map& start) : graph(std::move(neighbours)), points(graph.rows.size()) {
    std::ranges::transform(graph.rows, points.begin(), [&](std::size_t row) { return start[row]; });
}

Map Layout::map() const {
    Map by_row(points.size());
    for (std::size_t node = 0; node < points.size(); ++node) {
        by_row[graph.rows[node]] = points[node];
    }
    return by_row;
}

void Layout::shrink_to(double radius, std::uint64_t seed) {
    centre(points);
    double squares = 0;
    for (const Point& point : points) {
        squares += std::pow(point.x, 2.0) + std::pow(point.y, 2.0);
    }
    const double scale = squares > 0 ? radius / std::sqrt(squares / points.size()) : 0;
    Random random(derive_seed(seed, "jitter"));
    for (Point& point : points) {
        point.x = point.x * scale + 0.01 * radius * random.normal();
        point.y = point.y * scale + 0.01 * radius * random.normal();
    }
}

void Layout::gather_strays() {
    const Map earlier = points;
    parallel_ranges(points.size(), 1024, [&](std::size_t first, std::size_t last) {
        for (std::size_t node = first; node < last; ++node) {
            std::vector<std::size_t> links(graph.ends[node] - graph.starts[node]);
            std::iota(links.begin(), links.end(), graph.starts[node]);
            const auto nearness = [&](Point place) {
                return std::transform_reduce(links.begin(), links.end(), 0.F, std::plus(), [&](std::size_t link) {
                    const float dx = place.x - earlier[graph.others[link]].x;
                    const float dy = place.y - earlier[graph.others[link]].y;
                    // The kernel is wide, so that a place gains little from the one neighbour that stands on it.
                    return graph.weights[link] / (25 + dx * dx + dy * dy);
                });
            };
            const auto tried = links.begin() + std::min<std::size_t>(links.size(), 4);
            std::ranges::partial_sort(links, tried, std::greater(),
                                      [&](std::size_t link) { return graph.weights[link]; });
            float to_beat = 3 * nearness(earlier[node]);
            for (const std::size_t link : std::span(links.begin(), tried)) {
                if (const Point place = earlier[graph.others[link]]; nearness(place) > to_beat) {
                    to_beat = nearness(place);
                    points[node] = {place.x + 0.01F * (earlier[node].x - place.x),
                                    place.y + 0.01F * (earlier[node].y - place.y)};
                }
            }
        }
    });
}

Map settled_map(const ProjectionInput& input, std::string_view activity, const MakeLayout& make) {
    // Below this share of kept neighbours, a corrected map would be less trustworthy than a new one.
    constexpr double least_kept_to_refine = 0.6;
    const Map& earlier = input.earlier;
    if (!earlier.empty() && earlier.size() != input.embeddings.rows) {
        throw InputError("there are {} rows to map, but the earlier map has {}", input.embeddings.rows, earlier.size());
    }
    const Space space(input.embeddings, metric_in(input.settings));
    if (space.is_a_point()) {
        return Map(space.rows());
    }
    const bool has_start = std::ranges::count(earlier, Point()) < std::ssize(earlier);
    if (has_start && input.neighbours_kept == 1) {
        return earlier;
    }
    const Map start = has_start ? earlier : principal_start(space, input.progress);
    if (input.watch) {
        input.watch(0, [&] { return Map(start); });
    }
    const auto layout = make(space, start, has_start && input.neighbours_kept >= least_kept_to_refine);
    const std::function<Map()> turned = [&] {
        return has_start ? aligned(layout->map(), start) : lying_flat(aligned(layout->map(), start));
    };
    for (int iteration = 0; iteration < layout->iterations(); ++iteration) {
        input.watch ? throw_if_cancelled(input.progress.stop)
                    : input.progress.advance(activity, iteration, layout->iterations());
        layout->advance(iteration);
        if (input.watch) {
            input.watch(iteration + 1, turned);
        }
    }
    return turned();
}

std::vector<ProjectionSetting> with_layout_settings(std::vector<ProjectionSetting> own, std::int64_t iterations) {
    own.push_back({.name = "iterations",
                   .title = "Iterations",
                   .help = "The number of iterations of t-SNE or UMAP",
                   .default_value = iterations,
                   .in_figures = false});
    own.push_back({.name = "seed",
                   .title = "Seed",
                   .help = "The random seed of t-SNE or UMAP; the same seed gives the same map",
                   .default_value = std::int64_t{0},
                   .most = 99});
    own.push_back(metric_setting(Distance::cosine));
    return own;
}

int iterations_in(const spec::Values& settings) {
    const auto iterations = std::get<std::int64_t>(settings.at("iterations"));
    if (iterations < 1) {
        throw InputError("the number of iterations must be at least 1, but is {}", iterations);
    }
    return static_cast<int>(std::min<std::int64_t>(iterations, std::numeric_limits<int>::max()));
}

std::uint64_t seed_in(const spec::Values& settings) {
    return static_cast<std::uint64_t>(std::get<std::int64_t>(settings.at("seed")));
}

} // namespace eigenscope::analysis
