#include "core/analysis/projection/tsne.hpp"

#include "core/analysis/parallel.hpp"
#include "core/analysis/projection/pca.hpp"
#include "core/analysis/projection/placement.hpp"
#include "core/analysis/projection/repulsion.hpp"
#include "core/base/random.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

namespace eigenscope::analysis {
namespace {

constexpr float early_exaggeration = 12;
constexpr float momentum = 0.8F;
constexpr float longest_move = 5;

/// Shrinks the layout until attraction is linear, and adds jitter so that equal points can separate.
Map starting_map(Map layout, std::uint64_t seed) {
    double squares = 0;
    for (const Point& point : layout) {
        squares += std::pow(point.x, 2.0) + std::pow(point.y, 2.0);
    }
    const double scale = squares > 0 ? 1e-4 / std::sqrt(squares / layout.size()) : 0;
    Random random(derive_seed(seed, "t-SNE"));
    for (Point& point : layout) {
        point.x = point.x * scale + 1e-6 * random.normal();
        point.y = point.y * scale + 1e-6 * random.normal();
    }
    return layout;
}

bool all_rows_equal(const Matrix& embeddings) {
    for (std::size_t row = 1; row < embeddings.rows; ++row) {
        if (!std::ranges::equal(embeddings.row(row), embeddings.row(0))) {
            return false;
        }
    }
    return true;
}

/// Momentum, with a gain that grows while the gradient keeps its direction.
void accelerate(float& velocity, float& gain, float gradient, float learning_rate) {
    gain = velocity * gradient < 0 ? gain + 0.2F : gain * 0.8F + 0.01F;
    velocity = momentum * velocity - learning_rate * gain * gradient;
}

/// Σj p q (yi − yj) over a row's neighbours.
Point attraction(const Affinities& affinities, const Map& map, std::size_t row) {
    using PointLanes [[gnu::vector_size(sizeof(FloatLanes))]] = std::uint64_t;
    const Point place = map[row];
    const auto whole = [&](std::size_t entry) { return std::bit_cast<std::uint64_t>(map[affinities.columns[entry]]); };
    const std::size_t end = affinities.starts[row + 1];
    std::size_t entry = affinities.starts[row];
    FloatLanes pull_x{};
    FloatLanes pull_y{};
    for (; entry + float_lanes <= end; entry += float_lanes) {
        // Points are loaded whole and then split into x and y, in an order that needs no shuffle across 128 bits.
        const auto low = (FloatLanes)PointLanes{whole(entry), whole(entry + 1), whole(entry + 4), whole(entry + 5)};
        const auto high =
            (FloatLanes)PointLanes{whole(entry + 2), whole(entry + 3), whole(entry + 6), whole(entry + 7)};
        const FloatLanes dx = place.x - __builtin_shufflevector(low, high, 0, 2, 8, 10, 4, 6, 12, 14);
        const FloatLanes dy = place.y - __builtin_shufflevector(low, high, 1, 3, 9, 11, 5, 7, 13, 15);
        FloatLanes weight;
        std::memcpy(&weight, &affinities.values[entry], sizeof(weight));
        weight /= 1 + dx * dx + dy * dy;
        pull_x += weight * dx;
        pull_y += weight * dy;
    }
    Point pull{sum_of_lanes(pull_x), sum_of_lanes(pull_y)};
    for (; entry < end; ++entry) {
        const float dx = place.x - map[affinities.columns[entry]].x;
        const float dy = place.y - map[affinities.columns[entry]].y;
        const float weight = affinities.values[entry] / (1 + dx * dx + dy * dy);
        pull = {pull.x + weight * dx, pull.y + weight * dy};
    }
    return pull;
}

Projected project_by_tsne(const ProjectionInput& input) {
    const auto iterations = std::get<std::int64_t>(input.settings.at("iterations"));
    Tsne tsne(input.embeddings,
              {.perplexity = spec::number_of(input.settings, "perplexity"),
               .iterations = static_cast<int>(std::min<std::int64_t>(iterations, std::numeric_limits<int>::max())),
               .seed = static_cast<std::uint64_t>(std::get<std::int64_t>(input.settings.at("seed"))),
               .start = input.earlier},
              input.progress);
    const std::function<Map()> turned = [&] {
        return input.earlier.empty() ? tsne.map() : aligned(tsne.map(), input.earlier);
    };
    while (input.watch && !tsne.finished()) {
        throw_if_cancelled(input.progress.stop);
        tsne.advance();
        input.watch(tsne.iteration(), turned);
    }
    tsne.finish(input.progress);
    return {.points = turned(),
            .note = fmt::format("perplexity {:.3g}", tsne.perplexity()),
            .short_note = fmt::format("perp. {:.3g}", tsne.perplexity())};
}

} // namespace

Tsne::Tsne(const Matrix& embeddings, const TsneOptions& options, const Progress& progress)
    : perplexity_(std::min(options.perplexity, std::max(1.0, (embeddings.rows - 1.0) / 3))),
      iterations_(options.iterations), map_(embeddings.rows), velocity_(embeddings.rows),
      gains_(embeddings.rows, {1, 1}) {
    if (!(options.perplexity >= 1) || options.iterations < 1) {
        throw InputError("t-SNE's perplexity and number of iterations must both be at least 1, but are {} and {}",
                         options.perplexity, options.iterations);
    }
    if (!options.start.empty() && options.start.size() != embeddings.rows) {
        throw InputError("t-SNE has {} rows, but its starting map has {}", embeddings.rows, options.start.size());
    }
    const Matrix directions = directions_of(embeddings);
    if (all_rows_equal(directions)) {
        iteration_ = iterations_;
        return;
    }
    affinities_ = joint_affinities(nearest_neighbours(directions, std::lround(3 * perplexity_), progress), perplexity_);
    map_ =
        starting_map(options.start.empty() ? principal_map(directions, progress).points : options.start, options.seed);
}

void Tsne::advance() {
    if (finished()) {
        return;
    }
    const float exaggeration = iteration_ < iterations_ / 3 ? early_exaggeration : 1;
    // The largest stable rate, for a gradient without its constant factor of 4.
    const float learning_rate = map_.size() / exaggeration;
    Repulsion repelled = repulsion(map_, tree_order_);
    tree_order_ = std::move(repelled.order);
    const float normaliser = 1 / std::max(repelled.total, 1e-6);
    parallel_ranges(map_.size(), 1024, [&](std::size_t first, std::size_t last) {
        vectorised([&] {
            for (std::size_t row = first; row < last; ++row) {
                const Point pull = attraction(affinities_, map_, row);
                const Point push = repelled.forces[row];
                accelerate(velocity_[row].x, gains_[row].x, exaggeration * pull.x - normaliser * push.x, learning_rate);
                accelerate(velocity_[row].y, gains_[row].y, exaggeration * pull.y - normaliser * push.y, learning_rate);
            }
        });
    });

    double sum_x = 0;
    double sum_y = 0;
    for (std::size_t row = 0; row < map_.size(); ++row) {
        Point& move = velocity_[row];
        const float squared_length = move.x * move.x + move.y * move.y;
        if (squared_length > longest_move * longest_move) {
            const float shrink = longest_move / std::sqrt(squared_length);
            move = {move.x * shrink, move.y * shrink};
        }
        sum_x += map_[row].x += move.x;
        sum_y += map_[row].y += move.y;
    }
    const Point centre{static_cast<float>(sum_x / map_.size()), static_cast<float>(sum_y / map_.size())};
    for (Point& point : map_) {
        point = {point.x - centre.x, point.y - centre.y};
    }
    ++iteration_;
}

const Map& Tsne::finish(const Progress& progress) {
    while (!finished()) {
        progress.advance("t-SNE", iteration_, iterations_);
        advance();
    }
    return map_;
}

Projection declare_tsne() {
    const TsneOptions usual;
    return {.name = "tsne",
            .title = "t-SNE",
            .meaning = "Shows neighbourhoods by cosine. It adapts to local scale, and so can hide collapse.",
            .settings = {{.name = "perplexity",
                          .title = "Perplexity",
                          .help = "t-SNE's perplexity, which is roughly how many neighbours it keeps close",
                          .default_value = usual.perplexity,
                          .least = 2,
                          .most = 300},
                         {.name = "iterations",
                          .title = "Iterations",
                          .help = "The number of t-SNE iterations",
                          .default_value = std::int64_t{usual.iterations},
                          .in_figures = false},
                         {.name = "seed",
                          .title = "Seed",
                          .help = "t-SNE's random seed; the same seed gives the same map",
                          .default_value = static_cast<std::int64_t>(usual.seed),
                          .most = 99}},
            .project = project_by_tsne,
            .place = place_among_neighbours};
}

} // namespace eigenscope::analysis
