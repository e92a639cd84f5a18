#include "core/analysis/projection/map_quality.hpp"
#include "core/analysis/projection/tsne.hpp"
#include "core/base/strings.hpp"
#include "core/results/figures/colouring.hpp"
#include "core/results/figures/draw.hpp"
#include "core/spec/splits.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>

namespace eigenscope::results {
namespace {

constexpr auto preview_interval = std::chrono::milliseconds(80);

/// Computes a run's maps so that they are comparable: each t-SNE starts from its parent's map and is aligned with it.
class Mapper {
public:
    using Watcher = std::function<void(const analysis::Map&, const std::string& note)>;

    Mapper(const Source& source, const PanelSpec& spec, const Progress& progress, Watcher watcher)
        : source_(source), spec_(spec), progress_(progress), watcher_(std::move(watcher)) {}

    std::shared_ptr<const FinishedMap> map_of(const VectorAddress& address) {
        const std::string settings = fmt::format("{}/{}/{}", spec_.quantity, spec_.perplexity, spec_.seed);
        return source_.cache->map(address, settings, [&] {
            const std::optional<VectorAddress> parent = parent_of(address);
            const analysis::Map before = parent ? map_of(*parent)->points : analysis::Map();
            const auto sample = source_.cache->sample(address);
            return source_.cache->map_files().get({sample->vectors, before, settings}, progress_,
                                                  [&] { return computed(address, sample->vectors, before); });
        });
    }

private:
    FinishedMap computed(const VectorAddress& address, const Matrix& vectors, const analysis::Map& before) {
        FinishedMap map = spec_.quantity == "pca" ? principal(vectors, before) : tsne(address, vectors, before);
        const auto trust = analysis::trustworthiness(vectors, map.points, progress_);
        if (std::ranges::count(map.points, analysis::Point()) == std::ssize(map.points)) {
            map.note = ", all the same vector";
        } else if (trust.k > 0) {
            map.note += fmt::format(", trust {:.2f}", trust.value);
            map.note += trust.scored_rows < map.points.size() ? fmt::format(" on {}", trust.scored_rows) : "";
        }
        return map;
    }

    /// A map's parent is the latest earlier snapshot with the same rows. The first snapshot's parent is its top layer's
    /// [CLS] map, which all runs share.
    std::optional<VectorAddress> parent_of(const VectorAddress& address) const {
        const std::vector<std::int64_t> examples = source_.cache->sample(address)->examples;
        const auto fits = [&](const VectorAddress& other) {
            const auto sample = source_.cache->sample(other);
            return !sample->vectors.empty() && sample->examples == examples;
        };
        const StoredRun& run = source_.contents->run(address.run);
        for (VectorAddress earlier = address; earlier.step > 0;) {
            earlier.step = run.snapshot_at(earlier.step - 1);
            if (earlier.step >= 0 && fits(earlier)) {
                return earlier;
            }
        }
        VectorAddress root = address;
        root.pooling = spec::Pooling::cls;
        root.layer = top_layer;
        const bool is_root = address.pooling == root.pooling && address.layer == root.layer;
        return !is_root && fits(root) ? std::optional(root) : std::nullopt;
    }

    FinishedMap tsne(const VectorAddress& address, const Matrix& vectors, const analysis::Map& before) {
        analysis::Tsne tsne(
            vectors, {.perplexity = spec_.perplexity, .seed = static_cast<std::uint64_t>(spec_.seed), .start = before},
            progress_);
        const auto turned = [&] { return before.empty() ? tsne.map() : analysis::aligned(tsne.map(), before); };
        while (!tsne.finished()) {
            throw_if_cancelled(progress_.stop);
            tsne.advance();
            if (watcher_ && std::chrono::steady_clock::now() - shown_ > preview_interval) {
                watcher_(turned(), fmt::format("mapping step {}, iteration {}", address.step, tsne.iteration()));
                shown_ = std::chrono::steady_clock::now();
            }
        }
        return {turned(), fmt::format(", perp. {:.3g}", tsne.perplexity())};
    }

    /// Principal axes have a meaning, so they are only ever flipped.
    FinishedMap principal(const Matrix& vectors, const analysis::Map& before) const {
        analysis::PrincipalMap map = analysis::principal_map(vectors, progress_);
        for (const auto axis : {&analysis::Point::x, &analysis::Point::y}) {
            double agreement = 0;
            for (std::size_t point = 0; point < before.size(); ++point) {
                agreement += map.points[point].*axis * before[point].*axis;
            }
            for (analysis::Point& point : map.points) {
                point.*axis *= agreement < 0 ? -1 : 1;
            }
        }
        return {std::move(map.points), "", map.explained};
    }

    const Source& source_;
    const PanelSpec& spec_;
    const Progress& progress_;
    Watcher watcher_;
    std::chrono::steady_clock::time_point shown_ = std::chrono::steady_clock::now();
};

/// Computes from the weights any vectors that were not stored. Returns why there are none, or else an empty string.
std::string provide_vectors(const Source& source, const PanelSpec& spec, const VectorAddress& address,
                            const Progress& progress) {
    const store::RunRecord& run = source.record(address.run);
    const bool is_lower = address.layer >= 0 && address.layer < run.configuration.model.layers;
    const bool is_training = address.split == spec::train_split;
    const bool has_weights =
        address.step == 0 || (address.step == run.total_steps && run.status == store::Status::finished);
    if (has_weights && (is_lower || is_training) && source.cache->sample(address)->vectors.empty()) {
        progress.advance("Computing the vectors from the weights", 0, 0);
        // The last step's map starts from the first's.
        source.cache->compute_layers(spec.address(spec.run, 0), progress);
        source.cache->compute_layers(address, progress);
    }
    if (!source.cache->sample(address)->vectors.empty()) {
        return {};
    }
    if (is_training) {
        return "Training rows are mapped from the weights, which exist for the first and the last step only.";
    }
    return is_lower ? "This layer was not stored, so only the first and the last step can be mapped."
                    : "This snapshot does not hold these vectors.";
}

std::string principal_label(int axis, double share) {
    return std::isnan(share) ? fmt::format("PC {}", axis) : fmt::format("PC {} ({:.0f}%)", axis, 100 * share);
}

} // namespace

Panel draw_map(const Source& source, const PanelSpec& spec, const Progress& progress, const Preview& preview) {
    if (spec.quantity != "tsne" && spec.quantity != "pca") {
        throw InputError("{}", unknown_name_message("map", spec.quantity, {"tsne", "pca"}));
    }
    const StoredRun& run = source.contents->run(spec.run);
    const VectorAddress address = spec.address(source);
    const bool pretrained = spec.step == 0 && run.record->total_steps > 0;
    Panel panel{.kind = PanelKind::scatter,
                .title = fmt::format(
                    "{} {}", pretrained ? "Pre-trained" : run_label(*source.contents, source.selection, spec.run),
                    vectors_name(address))};
    panel.title += address.split == spec::eval_split ? "" : ", " + address.split;
    if (address.step < 0) {
        panel.message = "The map appears here once this run has begun.";
        return panel;
    }
    if (panel.message = provide_vectors(source, spec, address, progress); !panel.message.empty()) {
        return panel;
    }
    const auto sample = source.cache->sample(address);
    panel.scatter = {.examples = sample->examples,
                     .split = address.split,
                     .rows = source.cache->rows(source.member(address.run).rows(address.split))};
    const std::size_t all_rows = panel.scatter.rows->size();
    if (sample->examples.size() != sample->vectors.rows ||
        std::ranges::any_of(sample->examples, [&](std::size_t example) { return example >= all_rows; })) {
        throw InputError("the snapshot {} of the run {} does not match the split's rows", address.step, address.run);
    }
    colour_points(panel, spec.colour_by, source, address, progress);

    const auto show = [&](const analysis::Map& points, const std::string& note) {
        Panel early = panel;
        early.scatter.points = points;
        early.note = note;
        preview(std::move(early));
    };
    const auto map = Mapper(source, spec, progress, preview ? Mapper::Watcher(show) : nullptr).map_of(address);
    panel.scatter.points = map->points;
    const std::string step = run.record->total_steps > 0 ? fmt::format("step {}, ", address.step) : "";
    panel.note = fmt::format("{}n = {}{}{}", step, map->points.size(),
                             map->points.size() < all_rows ? fmt::format("/{}", all_rows) : "", map->note);
    if (spec.quantity == "pca") {
        panel.x.label = principal_label(1, map->explained[0]);
        panel.y.label = principal_label(2, map->explained[1]);
    }
    return panel;
}

} // namespace eigenscope::results
