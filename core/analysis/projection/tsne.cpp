#include "core/analysis/parallel.hpp"
#include "core/analysis/projection/layout.hpp"
#include "core/analysis/projection/placement.hpp"
#include "core/analysis/projection/repulsion.hpp"
#include "core/base/error.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace eigenscope::analysis {

namespace {

constexpr float early_exaggeration = 12;
constexpr float momentum = 0.8F;
constexpr float longest_move = 5;

/// Momentum, with a gain that grows while the gradient keeps its direction.
void accelerate(float& velocity, float& gain, float gradient, float learning_rate) {
    const float against = velocity * gradient < 0 ? 1 : 0;
    gain = (0.8F + 0.2F * against) * gain + 0.01F + 0.19F * against;
    velocity = momentum * velocity - learning_rate * gain * gradient;
}

/// Σj p q (yi − yj) over a node's neighbours.
Point attraction(const NeighbourGraph& graph, const Map& points, std::size_t node) {
    const Point place = points[node];
    FloatLanes pull_x{};
    FloatLanes pull_y{};
    for (std::size_t link = graph.starts[node], end = graph.ends[node]; link < end; link += float_lanes) {
        const PointLanes others(points.data(), &graph.others[link]);
        const FloatLanes dx = place.x - others.x;
        const FloatLanes dy = place.y - others.y;
        FloatLanes weight;
        std::memcpy(&weight, &graph.weights[link], sizeof(weight));
        weight /= 1 + dx * dx + dy * dy;
        pull_x += weight * dx;
        pull_y += weight * dy;
    }
    return {sum_of_lanes(pull_x), sum_of_lanes(pull_y)};
}

class Tsne final : public Layout {
public:
    Tsne(NeighbourGraph affinities, const Map& start, bool refines, const spec::Values& settings)
        : Layout(std::move(affinities), start), iterations_(iterations_in(settings) / (refines ? 3 : 1)),
          exaggerated_(refines ? 0 : iterations_ / 4), velocity_(points.size()), gains_(points.size(), {1, 1}) {
        if (refines) {
            gather_strays();
        } else {
            // At this size, attraction is linear.
            shrink_to(1e-4, seed_in(settings));
        }
    }

    int iterations() const override { return iterations_; }

    void advance(int iteration) override {
        const float exaggeration = iteration < exaggerated_ ? early_exaggeration : 1;
        // The largest stable rate, for a gradient without its constant factor of 4.
        const float learning_rate = points.size() / exaggeration;
        const Repulsion repelled = repulsion(points);
        // Each row's weights sum to 1, and each stands in two rows.
        const float pulling = exaggeration / (2.F * points.size());
        const float pushing = 1 / std::max(repelled.total, 1e-6);
        Map moved(points.size());
        parallel_ranges(points.size(), 512, [&](std::size_t first, std::size_t last) {
            vectorised([&] {
                for (std::size_t node = first; node < last; ++node) {
                    const Point pull = attraction(graph, points, node);
                    const Point push = repelled.forces[node];
                    Point& move = velocity_[node];
                    accelerate(move.x, gains_[node].x, pulling * pull.x - pushing * push.x, learning_rate);
                    accelerate(move.y, gains_[node].y, pulling * pull.y - pushing * push.y, learning_rate);
                    if (const float squared = move.x * move.x + move.y * move.y;
                        squared > longest_move * longest_move) {
                        const float shrink = longest_move / std::sqrt(squared);
                        move = {move.x * shrink, move.y * shrink};
                    }
                    moved[node] = {points[node].x + move.x, points[node].y + move.y};
                }
            });
        });
        points = std::move(moved);
        // Exaggeration can shrink a map until its drift would swallow the digits of its shape.
        if (iteration < exaggerated_) {
            centre(points);
        }
    }

private:
    int iterations_;
    /// The first iterations exaggerate attraction, which lets clusters form.
    int exaggerated_;
    Map velocity_;
    Map gains_;
};

Projected project_by_tsne(const ProjectionInput& input) {
    const double asked = spec::number_of(input.settings, "perplexity");
    if (!(asked >= 1)) {
        throw InputError("t-SNE's perplexity must be at least 1, but is {}", asked);
    }
    const double perplexity = std::min(asked, std::max(1.0, (input.embeddings.rows - 1.0) / 3));
    const auto make = [&](const Space& space, const Map& start, bool refines) {
        return std::make_unique<Tsne>(
            neighbour_graph(quick_neighbours(space, std::lround(3 * perplexity), input.progress),
                            std::bind_front(weigh_by_perplexity, perplexity),
                            [](float one, float other) { return one + other; }),
            start, refines, input.settings);
    };
    return {.points = settled_map(input, "t-SNE", make),
            .note = fmt::format("perplexity {:.3g}", perplexity),
            .short_note = fmt::format("perp. {:.3g}", perplexity)};
}

} // namespace

Projection declare_tsne() {
    return {.name = "tsne",
            .title = "t-SNE",
            .meaning = "Shows neighbourhoods. It adapts to local scale, and so can hide collapse.",
            .settings = with_layout_settings(
                {{.name = "perplexity",
                  .title = "Perplexity",
                  .help = "t-SNE's perplexity, which is roughly how many neighbours it keeps close",
                  .default_value = 30.0,
                  .least = 2,
                  .most = 300}},
                750),
            .project = project_by_tsne,
            .place = place_among_neighbours};
}

} // namespace eigenscope::analysis
