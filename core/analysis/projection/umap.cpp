#include "core/analysis/projection/layout.hpp"
#include "core/analysis/projection/placement.hpp"
#include "core/base/error.hpp"
#include "core/base/random.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>

namespace eigenscope::analysis {

namespace {

/// In each step, a node is pulled by two of its neighbours and pushed by five random nodes, which is the proportion
/// in umap-learn.
constexpr std::size_t steps_per_epoch = 6;
constexpr std::size_t pulls_per_step = 2;
constexpr std::size_t pushes_per_step = 5;
/// Each node takes its neighbours in turn from a list of this length, in which they stand as often as they weigh.
constexpr std::size_t listed_pulls = 120;

/// On the map, the similarity of two points at distance d is 1 / (1 + a d^2b).
struct SimilarityCurve {
    float a;
    float b;
};

/// Fits the curve by least squares to one that is 1 up to `min_dist`, and falls exponentially beyond it.
SimilarityCurve fitted_curve(double min_dist) {
    constexpr int samples = 300;
    double a = 1;
    double b = 1;
    for (int round = 0; round < 100; ++round) {
        std::array<double, 5> sums{};
        for (int sample = 1; sample < samples; ++sample) {
            const double distance = 3.0 * sample / (samples - 1);
            const double power = std::pow(distance, 2 * b);
            const double curve = 1 / (1 + a * power);
            const double residual = std::exp(std::min(0.0, min_dist - distance)) - curve;
            const double by_a = -curve * curve * power;
            const double by_b = by_a * a * 2 * std::log(distance);
            std::ranges::transform(sums,
                                   std::array{by_a * by_a, by_a * by_b, by_b * by_b, by_a * residual, by_b * residual},
                                   sums.begin(), std::plus());
        }
        // A quarter of the Gauss–Newton step keeps `a` positive.
        const auto [aa, ab, bb, ar, br] = sums;
        a += (bb * ar - ab * br) / (aa * bb - ab * ab) / 4;
        b += (aa * br - ab * ar) / (aa * bb - ab * ab) / 4;
    }
    return {static_cast<float>(a), static_cast<float>(b)};
}

/// Raises positive values to a power, to about one part in a thousand, through their binary logarithms.
void raise_lanes(FloatLanes& values, float exponent) {
    using Bits [[gnu::vector_size(sizeof(FloatLanes))]] = std::int32_t;
    const auto bits = (Bits)values;
    const FloatLanes mantissa = (FloatLanes)((bits & 0x7FFFFF) | 0x3F800000) - 1;
    const FloatLanes logarithm = __builtin_convertvector((bits >> 23) - 127, FloatLanes) +
                                 mantissa * (1.4234902F + mantissa * (-0.5877338F + mantissa * 0.1655588F));
    const FloatLanes biased = logarithm * exponent + 127;
    const Bits whole = __builtin_convertvector(biased, Bits);
    const FloatLanes part = biased - __builtin_convertvector(whole, FloatLanes);
    values = (FloatLanes)(whole << 23) * (1 + part * (0.6951786F + part * (0.2261255F + part * 0.0786959F)));
}

/// Eight nodes that move side by side.
struct MovingLanes : PointLanes {
    SimilarityCurve curve;
    float learning_rate;

    void be_pulled_by(const PointLanes& other) {
        const FloatLanes dx = x - other.x;
        const FloatLanes dy = y - other.y;
        const FloatLanes squared = dx * dx + dy * dy + 1e-8F;
        FloatLanes power = squared;
        raise_lanes(power, curve.b);
        const FloatLanes factor = -2 * curve.a * curve.b * power / (squared * (1 + curve.a * power));
        move(x, factor * dx);
        move(y, factor * dy);
    }

    /// The pushes act at once, which lets the processor overlap them.
    void be_pushed_by(const float* xs, const float* ys) {
        const FloatLanes from_x = x;
        const FloatLanes from_y = y;
        for (std::size_t push = 0; push < pushes_per_step; ++push) {
            FloatLanes dx;
            FloatLanes dy;
            std::memcpy(&dx, xs + push * float_lanes, sizeof(dx));
            std::memcpy(&dy, ys + push * float_lanes, sizeof(dy));
            dx = from_x - dx;
            dy = from_y - dy;
            const FloatLanes squared = dx * dx + dy * dy + 1e-3F;
            FloatLanes power = squared;
            raise_lanes(power, curve.b);
            const FloatLanes factor = 2 * curve.b / (squared * (1 + curve.a * power));
            move(x, factor * dx);
            move(y, factor * dy);
        }
    }

    void move(FloatLanes& place, const FloatLanes& gradient) const {
        const FloatLanes limit = FloatLanes{} + 4;
        const FloatLanes capped = gradient < limit ? gradient : limit;
        place += learning_rate * (capped > -limit ? capped : -limit);
    }
};

/// Within an epoch, each node moves against where the others stood at its start. Threads then need no order.
class Umap final : public Layout {
public:
    Umap(NeighbourGraph memberships, const Map& start, bool refines, const spec::Values& settings)
        : Layout(std::move(memberships), start), curve_(fitted_curve(spec::number_of(settings, "min_dist"))),
          epochs_(iterations_in(settings) / (refines ? 3 : 1)), first_rate_(refines ? 0.1F : 1),
          seed_(seed_in(settings)), groups_((points.size() + float_lanes - 1) / float_lanes),
          pulls_(groups_ * listed_pulls * float_lanes),
          shuffled_(Random(derive_seed(seed_, "UMAP's pushes")).permutation(points.size())) {
        if (!refines) {
            shrink_to(3, seed_);
        }
        parallel_ranges(points.size(), 1024, [&](std::size_t first, std::size_t last) {
            Random random(derive_seed(seed_, "UMAP's pulls", first));
            for (std::size_t node = first; node < last; ++node) {
                list_pulls(node, random);
            }
        });
    }

    int iterations() const override { return epochs_; }

    void advance(int epoch) override {
        // Neighbours in this order are random nodes, so eight of them can be read at once.
        std::vector<float> xs(points.size() + pushes_per_step * float_lanes);
        std::vector<float> ys(xs.size());
        for (std::size_t place = 0; place < xs.size(); ++place) {
            const Point point = points[shuffled_[place < points.size() ? place : place % points.size()]];
            xs[place] = point.x;
            ys[place] = point.y;
        }
        Map moved(points.size());
        parallel_ranges(groups_, 64, [&](std::size_t first, std::size_t last) {
            Random random(derive_seed(seed_, "UMAP's epoch", epoch * groups_ + first));
            vectorised([&] {
                for (std::size_t group = first; group < last; ++group) {
                    move_group(group, epoch, {xs.data(), ys.data()}, random, moved);
                }
            });
        });
        points = std::move(moved);
    }

private:
    void list_pulls(std::size_t node, Random& random) {
        const auto weights =
            std::span(graph.weights).subspan(graph.starts[node], graph.ends[node] - graph.starts[node]);
        const double share = std::accumulate(weights.begin(), weights.end(), 0.0) / listed_pulls;
        std::vector<std::uint32_t> listed(listed_pulls);
        double reached = weights[0];
        for (std::size_t place = 0, link = 0; place < listed_pulls; ++place) {
            while (reached < (place + 0.5) * share) {
                reached += weights[++link];
            }
            listed[place] = graph.others[graph.starts[node] + link];
        }
        random.shuffle(listed);
        for (std::size_t place = 0; place < listed_pulls; ++place) {
            pulls_[(node / float_lanes * listed_pulls + place) * float_lanes + node % float_lanes] = listed[place];
        }
    }

    void move_group(std::size_t group, int epoch, std::pair<const float*, const float*> others, Random& random,
                    Map& moved) const {
        std::array<std::uint32_t, float_lanes> nodes{};
        for (std::size_t lane = 0; lane < float_lanes; ++lane) {
            nodes[lane] = std::min(group * float_lanes + lane, points.size() - 1);
        }
        MovingLanes own{{points.data(), nodes.data()}, curve_, first_rate_ * (1 - static_cast<float>(epoch) / epochs_)};
        std::size_t turn = epoch * steps_per_epoch * pulls_per_step;
        for (std::size_t step = 0; step < steps_per_epoch; ++step) {
            for (std::size_t pull = 0; pull < pulls_per_step; ++pull) {
                own.be_pulled_by(
                    {points.data(), &pulls_[(group * listed_pulls + turn++ % listed_pulls) * float_lanes]});
            }
            const std::size_t offset = (random.next() >> 32) * points.size() >> 32;
            own.be_pushed_by(others.first + offset, others.second + offset);
        }
        for (std::size_t lane = 0; lane < std::min(float_lanes, points.size() - group * float_lanes); ++lane) {
            moved[nodes[lane]] = {own.x[lane], own.y[lane]};
        }
    }

    SimilarityCurve curve_;
    int epochs_;
    float first_rate_;
    std::uint64_t seed_;
    std::size_t groups_;
    /// Indexed by the group of eight nodes, the place in the list, and the node within the group.
    std::vector<std::uint32_t> pulls_;
    std::vector<std::size_t> shuffled_;
};

Projected project_by_umap(const ProjectionInput& input) {
    const auto asked = std::get<std::int64_t>(input.settings.at("neighbours"));
    const double min_dist = spec::number_of(input.settings, "min_dist");
    if (asked < 2 || !(min_dist >= 0 && min_dist <= 1)) {
        throw InputError("UMAP needs at least 2 neighbours and a minimum distance from 0 to 1, but was given {} and {}",
                         asked, min_dist);
    }
    // As in umap-learn, a row counts among its own neighbours.
    const std::size_t neighbours = std::min<std::size_t>(asked, input.embeddings.rows);
    const auto make = [&](const Space& space, const Map& start, bool refines) {
        return std::make_unique<Umap>(neighbour_graph(quick_neighbours(space, neighbours - 1, input.progress),
                                                      std::bind_front(weigh_as_fuzzy_set, metric_in(input.settings)),
                                                      [](float one, float other) { return one + other - one * other; }),
                                      start, refines, input.settings);
    };
    const std::string note = fmt::format("{} neighbours", neighbours);
    return {.points = settled_map(input, "UMAP", make), .note = note, .short_note = note};
}

} // namespace

Projection declare_umap() {
    return {.name = "umap",
            .title = "UMAP",
            .meaning = "Shows neighbourhoods, in tighter clusters than t-SNE. It too can hide collapse.",
            .settings = with_layout_settings({{.name = "neighbours",
                                               .title = "Neighbours",
                                               .help = "The number of neighbours that UMAP keeps close",
                                               .default_value = std::int64_t{15},
                                               .least = 2,
                                               .most = 200},
                                              {.name = "min_dist",
                                               .title = "Minimum distance",
                                               .help = "How closely UMAP may pack points, from 0 to 1",
                                               .default_value = 0.1,
                                               .most = 1,
                                               .decimals = 2}},
                                             400),
            .project = project_by_umap,
            .place = place_among_neighbours};
}

} // namespace eigenscope::analysis
